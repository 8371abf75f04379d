package diagnosis

import (
	"math"
	"slices"

	"edged/dsp"
)

const (
	// So many harmonics of a drive's line and of the mesh are listened for. Each counts less than the one before.
	driveHarmonics, meshHarmonics = 8, 3
	// A damaged bearing's harmonics can pass for a motor's, but hardly for the mesh's as well.
	meshWeight = 1.5
	// With fewer bins under the highest line, the lines run into each other and give a wrong speed.
	fewestBins = 8
	// The speeds that are searched, against the usual one.
	slowestRatio, fastestRatio = 1.0 / 6, 3.3
	// Near the usual speed two lines are enough. Elsewhere it takes three.
	nearUsual = 0.04
)

// HasLines reports whether the speed can be told from the lines of the drive or the mesh.
func (m Mechanics) HasLines() bool { return len(m.DriveHz) > 0 || m.GearTeeth > 0 }

// RPMOf returns the speed that puts the known lines on those heard in a PSD, or 0 if none clearly does.
func (m Mechanics) RPMOf(heard []dsp.Line, binHz float64) float64 {
	if slices.Max(append([]float64{m.RPM / 60 * float64(m.GearTeeth)}, m.DriveHz...)) < fewestBins*binHz {
		return 0
	}
	known := make([]dsp.Line, 0, mostDriveLines*driveHarmonics+meshHarmonics)
	add := func(hz float64, harmonics int, weight float64) {
		for n := 1.0; n <= float64(harmonics) && hz > 0; n++ {
			known = append(known, dsp.Line{Bin: n * hz / binHz, Prominence: weight / math.Sqrt(n)})
		}
	}
	add(m.RPM/60*float64(m.GearTeeth), meshHarmonics, meshWeight)
	// One line's harmonics alone look like any impacts'. So all of its first three must be heard,
	// and none at the usual speed.
	alone := len(m.DriveHz)+min(m.GearTeeth, 1) == 1
	for _, hz := range m.DriveHz {
		harmonics := max(driveHarmonics/len(m.DriveHz), 2) // many lines' harmonics would fit anything
		if alone {
			harmonics = meshHarmonics
		}
		add(hz, harmonics, 1)
	}
	usual, best := dsp.MatchNear(known, heard, 1, nearUsual), dsp.BestMatch(known, heard, slowestRatio, fastestRatio)
	if best.Found < 3 || alone && usual.Found > 0 || usual.Share >= best.Share {
		best = usual
	}
	return m.RPM * best.Ratio
}
