// Package infer loads a model bundle and runs it with ONNX Runtime, one
// streaming step a snapshot.
package infer

import (
	"fmt"
	"os"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// loading guards the binding's global state.
var loading sync.Mutex

// LoadRuntime loads the ONNX Runtime library, once for the process.
func LoadRuntime(library string) error {
	loading.Lock()
	defer loading.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	if _, err := os.Stat(library); err != nil {
		return fmt.Errorf(
			"the ONNX Runtime library is missing: %w; `make build` fetches it, or give its path with --onnxruntime",
			err)
	}
	// Some releases report home by default, and users may bring their own.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	ort.SetSharedLibraryPath(library)
	// Errors come back as values; the library's own log would repeat them.
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("cannot load %s as ONNX Runtime 1.26 for this processor: %w", library, err)
	}
	return nil
}
