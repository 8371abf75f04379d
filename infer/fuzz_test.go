package infer

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"edged/internal/testkit"
)

// FuzzManifest checks that a manifest which is accepted is safe to use, and means
// the same once it is written again.
func FuzzManifest(f *testing.F) {
	opening := `{"format": 1, "recipe": "` + Recipe + `", `
	f.Add(opening +
		`"ash": {"file": "ash.onnx", "sha256": "00", "probe": 0.5, "weights": {"w": 3}}, "training": {"seed": 1}}`)
	f.Add(opening + `"hiwsan": {"file": "../h.onnx", "layers": [{"width": 64, "dilation": 2}], "distance_scale": 0.3},
		"hours": {"weights": [0.1, 1, -1, 0, 2], "low": -1.5, "high": 1, "lives": 9}, "adapted_to": ["rig"]}`)
	f.Add(opening + `"remaining_life": {"life": {"shape": 1.3, "delay": 0.5}, "median_hours": 900,
		"damage": {"failure_level": 2, "failure_spread": 0.6, "weights": [0.2, 1.3], "spread": 1.5}}}`)
	f.Add(`{"format": 2, "hiwsan": []}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		read := func(text string) (Manifest, error) {
			testkit.WriteFile(t, filepath.Join(dir, ManifestFile), text)
			m, err := readManifest(dir)
			m.Training, m.ReleasedHours = nil, nil // they are kept as written
			if m.RemainingLife != nil {
				m.RemainingLife = new(json.RawMessage("{}")) // and so is this
			}
			return m, err
		}
		m, err := read(text)
		if err != nil {
			if !strings.Contains(err.Error(), ManifestFile) {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		if m.Format != FormatVersion || m.HIWSAN == nil && m.ASH == nil && m.RemainingLife == nil {
			t.Fatalf("accepted %+v", m)
		}
		if m.HIWSAN != nil {
			stream := (&Bundle{Manifest: m}).NewStream()
			for i, l := range m.HIWSAN.Layers {
				if len(stream.slot(i, 1000)) != l.Width || len(stream.rings[i]) > 2*maxDilation*maxLayerWidth {
					t.Fatalf("layer %+v keeps %d values", l, len(stream.rings[i]))
				}
			}
		}
		written, err := json.Marshal(m)
		testkit.Check(t, err)
		if again, err := read(string(written)); len(written) <= maxManifestBytes &&
			(err != nil || !reflect.DeepEqual(again, m)) {
			t.Fatalf("%s reads as %+v: %v", written, again, err)
		}
	})
}
