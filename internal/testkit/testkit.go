// Package testkit holds what the tests of several packages share.
package testkit

import (
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"edged/acquire/simrig"
)

// Root returns a path below the top of the checkout.
func Root(elements ...string) string {
	_, self, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(self), "..", ".."}, elements...)...)
}

// Library returns the path of the ONNX Runtime library that `make setup` fetches.
func Library() string { return Root("lib", "libonnxruntime.so.1") }

// Models returns the folder of the default bundle.
func Models() string { return Root("models", "default") }

// Data returns the path of a real recording, or skips the test without them.
func Data(t testing.TB, path string) string {
	t.Helper()
	dir := os.Getenv("EDGED_DATA")
	if dir == "" {
		t.Skip("EDGED_DATA is not set: this test needs the real recordings (see docs/reference/development.md)")
	}
	return filepath.Join(dir, path)
}

// Rig returns a simulated rig whose life lasts this many one-second snapshots.
func Rig(seed uint64, snapshots int) *simrig.Rig {
	return simrig.New(simrig.Opts{Seed: seed, Life: time.Duration(snapshots) * time.Second, Snapshot: time.Second,
		Speedup: math.Inf(1)})
}

// Check stops the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WriteFile writes a file, with any folders above it.
func WriteFile(t testing.TB, path, content string) {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, []byte(content), 0o644))
}

// ReadFile returns a file's content.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	Check(t, err)
	return string(content)
}
