package diagnosis

import (
	"math"
	"slices"
)

// lookalike returns what else in the machine explains a series, or "".
func (m Mechanics) lookalike(d Detection, rpm float64) string {
	switch {
	case d.isHum():
		return "magnetic hum"
	case m.isDrive(d, rpm):
		return "the drive"
	case (d.Name == FTF || d.Name == PinionTurn) && d.Found.Harmonics() < harmonics:
		return "a load that varies" // which has few harmonics
	case m.isSideband(d, rpm):
		return "a sideband of a stronger line"
	case d.isHarmonic():
		return "a harmonic of something slower"
	}
	return ""
}

// isHum reports whether it lies at twice the mains frequency.
func (d Detection) isHum() bool {
	const mainsReach = 0.004
	return min(math.Abs(d.Found.Hz/100-1), math.Abs(d.Found.Hz/120-1)) < mainsReach
}

// isDrive reports whether it is as near to one of a drive line's first harmonics as to its own line.
func (m Mechanics) isDrive(d Detection, rpm float64) bool {
	const driveReach = 0.015
	return slices.ContainsFunc(m.DriveHz, func(hz float64) bool {
		multiple := d.Found.Hz / (hz * rpm / m.RPM)
		harmonic := min(max(math.Round(multiple), 1), harmonics)
		return math.Abs(multiple/harmonic-1) < max(driveReach, d.deviation())
	})
}

// isSideband reports whether it flanks the stronger series of another part or of the drive, as when
// impacts move through the load with the ring or with the cage. On a slewing bearing, the inner
// race's second sideband is within 1% of the outer race's line.
func (m Mechanics) isSideband(d Detection, rpm float64) bool {
	const sidebands, stronger = 3, 1.4
	f := m.At(rpm)
	carriers := []float64{f.OuterRace, f.InnerRace, f.Roller, f.Mesh}
	for _, hz := range m.DriveHz {
		carriers = append(carriers, hz*rpm/m.RPM)
	}
	for _, spacing := range [...]float64{f.Rotation, f.Cage} {
		for _, carrier := range carriers {
			steps := math.Round((carrier - d.Found.Hz) / spacing)
			hz := d.Found.Hz + steps*spacing
			flanks := steps != 0 && math.Abs(steps) <= sidebands && d.Found.Hz > 2*sidebands*spacing
			if flanks && carrier != d.Hz && math.Abs(hz/carrier-1) <= slip &&
				seriesNear(d.Found.Spectrum, hz, slip*spacing).weight() > stronger*d.Found.weight() {
				return true
			}
		}
	}
	return false
}

// isHarmonic reports whether it is only some lines of a slower series, such as that of
// a loose shaft: most lines between its harmonics are then about as strong as those.
func (d Detection) isHarmonic() bool {
	const slowest, asStrong, most = 12, 0.5, 0.75
	s, hz := d.Found.Spectrum, d.Found.Hz
	for parts := 2.0; parts <= slowest && hz/parts > 3*s.ResolutionHz; parts++ {
		if d.Part == Roller && parts == 2 {
			continue // its spin is part of its own series
		}
		var strong, all float64
		for harmonic := 0.0; harmonic < float64(d.Found.Harmonics()); harmonic++ {
			least := asStrong * asStrong * (s.At(max(harmonic, 1)*hz) + s.At((harmonic+1)*hz)) / 2
			for n := 1.0; n < parts; n++ {
				at := hz * (harmonic + n/parts)
				all++
				if s.At(at) > least && s.Surprise(s.At(at)/s.Floor(at)) > visible {
					strong++
				}
			}
		}
		if strong > most*all {
			return true
		}
	}
	return false
}

// rival returns which other part explains it as well, or "".
func (d Detection) rival(all []Detection, f Frequencies) string {
	for _, other := range all {
		if other.Part != d.Part && d.Surprise > 0 && other.Surprise > 0 && other.explains(d, f) {
			return other.Part.Describe()
		}
	}
	return ""
}

// explains reports whether a defect of this part would show as the other detection too.
func (d Detection) explains(other Detection, f Frequencies) bool {
	switch {
	case math.Abs(d.Found.Hz-other.Found.Hz) < other.Found.Spectrum.ResolutionHz:
		return !other.fitsBetter(d, f)
	case other.Part == Cage:
		// A damaged roller or race goes in and out of the load with the cage.
		return d.Part != Gear && d.Damaged()
	}
	// The harmonics of a roller's spin lie so close that one is often near another part's line.
	spins := 2 * other.Found.Hz / d.Found.Hz
	return d.Part == Roller && d.weight > other.weight && math.Abs(spins/math.Round(spins)-1) < slip
}

// fitsBetter reports whether a series that two parts have found is clearly this one's. Where their lines
// are about equally near, as a thrust bearing's races are, sidebands tell what moves through the load.
func (d Detection) fitsBetter(other Detection, f Frequencies) bool {
	const clearlyNearer = 0.01
	nearer := other.deviation() - d.deviation()
	switch {
	case math.Abs(nearer) >= clearlyNearer:
		return nearer > 0
	case d.Part == Roller:
		return d.Found.hasSidebands(f.Cage)
	case other.Part == Roller:
		return !other.Found.hasSidebands(f.Cage)
	case d.Part.isRace() && other.Part.isRace():
		// Both go by one series, so that exactly one of them has it.
		if d.Part == f.turning {
			return d.Found.hasSidebands(f.Rotation)
		}
		return !other.Found.hasSidebands(f.Rotation)
	}
	return false
}
