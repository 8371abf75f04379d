// Package install knows where the files that ship with the binaries lie. They
// are found from the executable, so that no working directory or variable matters:
//
//	bin/edged   lib/libonnxruntime.so.1   models/default/
package install

import (
	"os"
	"path/filepath"
	"runtime/debug"
)

// Library returns the path of the ONNX Runtime library.
func Library() string { return beside("lib", "libonnxruntime.so.1") }

// Models returns the folder of the default model bundle.
func Models() string { return beside("models", "default") }

func beside(folder, name string) string {
	// Without /proc the path is empty, and the error for the missing file says where it looked.
	executable, _ := os.Executable()
	return filepath.Join(filepath.Dir(executable), "..", folder, name)
}

// Version returns the version that the Go toolchain stamped into the binary.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}
