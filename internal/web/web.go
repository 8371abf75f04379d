// Package web holds what the status page and the reports share in a browser: the charts, the words and the style.
package web

import (
	"embed"
	"io/fs"
	"math"
)

//go:embed assets
var assets embed.FS

// Assets returns the files. Other modules import them from "./web/".
func Assets() fs.FS {
	files, _ := fs.Sub(assets, "assets") // the name is valid
	return files
}

// FloorDB is the level of a spectrogram's 0, in dB re 1 g²/Hz. Each step is 1 dB.
const FloorDB = -200

// Levels returns a column of a spectrogram, from a PSD in g²/Hz.
func Levels[T float32 | float64](psd []T) []byte {
	levels := make([]byte, len(psd))
	for i, power := range psd {
		steps := math.Round(10*math.Log10(float64(power)) - FloorDB)
		levels[i] = byte(min(max(steps, 0), math.MaxUint8))
	}
	return levels
}
