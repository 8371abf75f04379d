package modelbundle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"edged/infer"
	"edged/internal/testkit"
)

func TestAnImpossibleModelOfRemainingLifeIsRefused(t *testing.T) {
	testkit.Check(t, infer.LoadRuntime(testkit.Library()))
	dir := t.TempDir()
	testkit.Check(t, os.CopyFS(dir, os.DirFS(testkit.Models())))
	path := filepath.Join(dir, infer.ManifestFile)
	testkit.WriteFile(t, path, strings.Replace(testkit.ReadFile(t, path), `"shape": `, `"shape": -`, 1))
	_, err := Open(dir)
	testkit.WantError(t, err, "model bundle "+dir, "manifest.json is damaged", "remaining life has impossible values")
}
