package learn

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/model/onnx"

	"edged/infer"
	"edged/internal/modelinput"
)

const modelFile = "hiwsan.onnx"

// export writes the streaming step and a manifest to dir.
func (n *network) export(dir string) (infer.Manifest, error) {
	var manifest infer.Manifest
	exec, err := model.NewExec(n.backend, n.store, n.step)
	if err != nil {
		return manifest, err
	}
	defer exec.Finalize()
	inputs := []shapes.Shape{
		shapes.Make(dtypes.Float32, 1, modelinput.Width),
		shapes.Make(dtypes.Float32, 1, 2*infer.StateWidth(n.layers)),
	}
	var file bytes.Buffer
	if err := onnx.Save(n.backend, exec, &file, inputs, infer.InputNames, infer.OutputNames); err != nil {
		return manifest, fmt.Errorf("exporting to ONNX: %w", err)
	}
	_, probe, err := n.run(infer.ProbeInputs())
	if err != nil {
		return manifest, err
	}
	manifest = infer.Manifest{
		Format: infer.FormatVersion,
		Recipe: modelinput.Recipe,
		HIWSAN: infer.Model{File: modelFile, SHA256: infer.Checksum(file.Bytes()), Layers: n.layers, Probe: probe[len(probe)-1]},
	}
	if err := os.WriteFile(filepath.Join(dir, modelFile), file.Bytes(), 0o644); err != nil {
		return manifest, err
	}
	return manifest, writeManifest(dir, manifest)
}

func writeManifest(dir string, manifest infer.Manifest) error {
	data, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, infer.ManifestFile), append(data, '\n'), 0o644)
}
