package diagnosis

import (
	"math"

	"edged/dsp"
)

// RPMOf returns the speed at which a PSD had these lines. The first speed that a
// machine is heard at need not be its usual one, and a motor's line would then
// pass for a race's. So it is the speed that puts the known lines of the drive and
// the mesh on those heard, and the usual one if none clearly does.
func (m Mechanics) RPMOf(heard []dsp.Line, binHz float64) float64 {
	const (
		harmonics, widestRatio = 3, 5
		// Near the usual speed, two lines that fit are enough. Elsewhere it takes one more than fit there.
		leastLines, near = 2, 0.04
	)
	known := append(make([]float64, 0, mostDriveLines+1), m.DriveHz...)
	if m.GearTeeth > 0 {
		known = append(known, m.RPM/60*float64(m.GearTeeth))
	}
	fit := func(ratio float64) (count, refined float64) {
		var products, squares float64
		for _, line := range heard {
			for _, hz := range known {
				n := math.Round(line.Bin * binHz / (ratio * hz))
				want := n * hz
				if n >= 1 && n <= harmonics && math.Abs(line.Bin*binHz-ratio*want) <= 0.3*binHz+0.003*ratio*want {
					count, products, squares = count+1, products+line.Bin*binHz*want, squares+want*want
					break
				}
			}
		}
		return count, products / squares
	}
	rpm, best := m.RPM, leastLines-0.5
	for _, hz := range known {
		for _, line := range heard {
			ratio := line.Bin * binHz / hz
			if ratio < 1.0/widestRatio || ratio > widestRatio {
				continue
			}
			score, refined := fit(ratio)
			if math.Abs(refined-1) > near {
				score -= 0.75
			}
			if score > best {
				rpm, best = m.RPM*refined, score
			}
		}
	}
	return rpm
}
