// Package e2e tests the built binaries as users run them, with a real Mosquitto.
package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"edged/acquire"
	"edged/internal/testkit"
)

// installed is a folder laid out as a user's checkout after `make build`.
var installed string

func TestMain(m *testing.M) {
	if err := install(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(installed)
	m.Run()
}

func install() (err error) {
	installed, err = os.MkdirTemp("", "edged-e2e-")
	if err != nil {
		return err
	}
	for _, name := range []string{"lib", "models"} {
		if err := os.Symlink(testkit.Root(name), filepath.Join(installed, name)); err != nil {
			return err
		}
	}
	// The tags are the Makefile's, so that its compiled packages serve.
	build := exec.Command("go", "build", "-tags=onnx,nethttpomithttp2", "-ldflags=-s", "-o", installed+"/bin/")
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build.Args = append(build.Args, "-race", "edged/cmd/edged")
	} else {
		build.Args = append(build.Args, "edged/cmd/...")
	}
	build.Stderr = os.Stderr
	return build.Run()
}

type process struct {
	*exec.Cmd
	stdout, stderr output
}

// launch starts a program in an empty folder and with no variable set.
func launch(t testing.TB, path string, args ...string) *process {
	t.Helper()
	return prepare(t, path, args...).start(t)
}

func prepare(t testing.TB, path string, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), path, args...)}
	p.Dir, p.Env = t.TempDir(), []string{}
	p.Stdout, p.Stderr = p.stdout.open(t), p.stderr.open(t)
	return p
}

func (p *process) start(t testing.TB) *process {
	t.Helper()
	testkit.Check(t, p.Start())
	t.Cleanup(func() {
		_ = p.Wait()
		if strings.Contains(p.stderr.String(), "WARNING: DATA RACE") {
			t.Errorf("%v:\n%s", p.Args, &p.stderr)
		}
	})
	return p
}

// printed returns the standard output of a process that must succeed.
func (p *process) printed(t testing.TB) string {
	t.Helper()
	return p.succeeds(t).stdout.String()
}

// logged returns its standard error.
func (p *process) logged(t testing.TB) string {
	t.Helper()
	return p.succeeds(t).stderr.String()
}

func binary(name string) string { return filepath.Join(installed, "bin", name) }

func (p *process) succeeds(t testing.TB) *process {
	t.Helper()
	if err := p.Wait(); err != nil {
		t.Fatalf("%v: %v\n%s", p.Args, err, &p.stderr)
	}
	return p
}

// fails returns all that a process wrote, once it has failed.
func (p *process) fails(t *testing.T) string {
	t.Helper()
	if p.Wait() == nil {
		t.Fatalf("%v succeeded:\n%s%s", p.Args, &p.stdout, &p.stderr)
	}
	return p.stdout.String() + p.stderr.String()
}

func (p *process) stop(t testing.TB, signal os.Signal) {
	t.Helper()
	testkit.Check(t, p.Process.Signal(signal))
	_ = p.Wait()
}

func edged(t testing.TB, args ...string) *process {
	t.Helper()
	return launch(t, binary("edged"), args...)
}

// reading is decoded without the product's own types, to check the real keys.
type reading map[string]any

// has reports whether a reading has these keys and values.
func (r reading) has(want reading) bool {
	for key, value := range want {
		if r[key] != value {
			return false
		}
	}
	return true
}

func parseReadings(t *testing.T, lines string) (all []reading) {
	t.Helper()
	for line := range strings.Lines(lines) {
		var r reading
		testkit.Check(t, json.Unmarshal([]byte(line), &r))
		all = append(all, r)
	}
	return all
}

// wantSame compares readings, apart from the latency and the given keys.
func wantSame(t *testing.T, got, want []reading, except ...string) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%d readings, want %d", len(got), len(want))
	}
	for i := range want {
		for key, value := range want[i] {
			if got[i][key] != value && key != "latency_ms" && !slices.Contains(except, key) {
				t.Fatalf("reading %d: %s is %v, want %v", i+1, key, got[i][key], value)
			}
		}
	}
}

// simulatedRecording writes a life of the simulated rig as numbered tables at 2 kHz.
func simulatedRecording(t *testing.T, seed uint64, snapshots int) string {
	t.Helper()
	dir, number := t.TempDir(), 0
	testkit.Check(t, acquire.Stream(t.Context(), testkit.Rig(seed, snapshots), func(b *acquire.Block) error {
		var text []byte
		for i := range b.Frames() {
			text = fmt.Appendf(text, "%.5f,%.5f\n", b.Samples[0][i], b.Samples[1][i])
		}
		number++
		return os.WriteFile(filepath.Join(dir, fmt.Sprintf("%04d.csv", number)), text, 0o644)
	}))
	return dir
}

// firstFiles returns a folder that holds only the first files of a recording.
func firstFiles(t *testing.T, recording string, count int) string {
	t.Helper()
	entries, err := os.ReadDir(recording)
	testkit.Check(t, err)
	// A data set's folder tells the speed by its name.
	dir := filepath.Join(t.TempDir(), filepath.Base(recording))
	testkit.Check(t, os.Mkdir(dir, 0o755))
	for _, entry := range entries[:count] {
		testkit.Check(t, os.Symlink(filepath.Join(recording, entry.Name()), filepath.Join(dir, entry.Name())))
	}
	return dir
}
