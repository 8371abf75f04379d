package infer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"edged/infer/modelinput"
	"edged/internal/testkit"
)

func openDefault(t testing.TB) *Bundle {
	t.Helper()
	testkit.Check(t, LoadRuntime(testkit.Library()))
	b, err := Open(testkit.Models())
	testkit.Check(t, err)
	t.Cleanup(b.Close)
	return b
}

func TestBadBundlesAreRefusedByName(t *testing.T) {
	good, ash := openDefault(t).Manifest.HIWSAN, openDefault(t).Manifest.ASH
	manifest := testkit.ReadFile(t, filepath.Join(testkit.Models(), ManifestFile))
	model := testkit.ReadFile(t, filepath.Join(testkit.Models(), good.File))
	edited := func(from, to string) string { return strings.Replace(manifest, from, to, 1) }
	for name, c := range map[string]struct{ manifest, model, want string }{
		"no manifest":    {"", model, "manifest.json: no such file"},
		"no model":       {manifest, "", "hiwsan.onnx: no such file"},
		"cut manifest":   {manifest[:200], model, "manifest.json is damaged"},
		"cut model":      {manifest, model[:len(model)/2], "hiwsan.onnx is damaged"},
		"later format":   {`{"format": 2, "hiwsan": []}`, model, "has format 2"},
		"other recipe":   {edited(Recipe, "raw"), model, `recipe "raw"`},
		"other HI":       {edited("ash-hi-2", "ash-hi-9"), model, `without "ash-hi-9"`},
		"outside file":   {edited(good.File, "../x"), model, "not inside the bundle"},
		"huge layer":     {edited(`"dilation": 1`, `"dilation": 999999999`), model, "layer 1"},
		"other width":    {edited(`"width": 64`, `"width": 65`), model, "hiwsan.onnx does not match"},
		"other dilation": {edited(`"dilation": 64`, `"dilation": 32`), model, "self-test"},
		"other recall":   {edited(good.Recall.SHA256, good.SHA256), model, "hiwsan-recall.onnx is damaged"},
		"other ASH":      {edited(ash.SHA256, good.SHA256), model, "ash.onnx is damaged"},
		"ASH's probe":    {edited(fmt.Sprint(`"probe": `, ash.Probe), `"probe": 2`), model, "ash.onnx does not match"},
		"more evidence":  {edited(`"evidence": 9`, `"evidence": 90`), model, "90 values of evidence"},
		"neither model":  {`{"format": 1, "recipe": "` + Recipe + `"}`, model, "names no model"},
		"not ONNX":       {edited(good.SHA256, Checksum([]byte("text"))), "text", "cannot load hiwsan.onnx"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for file, content := range map[string]string{ManifestFile: c.manifest, good.File: c.model} {
				if content != "" {
					testkit.WriteFile(t, filepath.Join(dir, file), content)
				}
			}
			for _, file := range []string{ash.File, good.Recall.File} {
				testkit.WriteFile(t, filepath.Join(dir, file),
					testkit.ReadFile(t, filepath.Join(testkit.Models(), file)))
			}
			_, err := Open(dir)
			testkit.WantError(t, err, "model bundle "+dir, c.want)
		})
	}
}

func TestStreamsDoNotDisturbEachOther(t *testing.T) {
	b, inputs := openDefault(t), ProbeInputs(modelinput.EvidenceWidth)
	first, second := b.NewStream(), b.NewStream()
	var got Output
	for i, input := range inputs {
		_, err := second.Step(inputs[len(inputs)-1-i], true)
		testkit.Check(t, err)
		got, err = first.Step(input, true)
		testkit.Check(t, err)
	}
	if want, err := b.NewStream().Rebuild(inputs); got != want || err != nil {
		t.Errorf("got %v, want %v: %v", got, want, err)
	}
}

func TestTelemetryIsOff(t *testing.T) {
	openDefault(t)
	if os.Getenv("ORT_DISABLE_TELEMETRY") != "1" {
		t.Error("ORT_DISABLE_TELEMETRY is not set")
	}
}

func BenchmarkASH(b *testing.B) {
	bundle, input := openDefault(b), ProbeASHInput(modelinput.DamageWidth)
	for b.Loop() {
		if _, err := bundle.ASH(input); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkStep(b *testing.B) {
	stream, input := openDefault(b).NewStream(), ProbeInputs(modelinput.EvidenceWidth)[0]
	for b.Loop() {
		if _, err := stream.Step(input, false); err != nil {
			b.Fatal(err)
		}
	}
}
