package simrig

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// The rig's frequencies in Hz, at 30 rpm with 61 rollers of 12 mm on a 234 mm
// pitch circle at 45 degrees, and a 78-tooth ring.
const (
	rotationHz  = 0.5
	cageHz      = 0.241
	rollerHz    = 4.87
	outerRaceHz = 14.70
	innerRaceHz = 15.80
	motorHz     = 17.0
	gearMeshHz  = 39.0
)

// lines are the tones of a healthy rig, with their radial and axial peaks in g.
var lines = [...]struct {
	hz float64
	g  [Channels]float64
}{
	{rotationHz, [Channels]float64{0.002, 0.001}},
	{cageHz, [Channels]float64{0.0005, 0.0005}},
	{rollerHz, [Channels]float64{0.001, 0.001}},
	{outerRaceHz, [Channels]float64{0.001, 0.0015}},
	{innerRaceHz, [Channels]float64{0.001, 0.001}},
	{motorHz, [Channels]float64{0.030, 0.018}},
	{2 * motorHz, [Channels]float64{0.015, 0.010}},
	{3 * motorHz, [Channels]float64{0.006, 0.004}},
	{gearMeshHz, [Channels]float64{0.012, 0.006}},
	{2 * gearMeshHz, [Channels]float64{0.004, 0.002}},
}

var (
	noiseFloorG = [Channels]float64{0.008, 0.006}
	impactShare = [Channels]float64{1, 0.7}
)

const (
	sensorNoiseG = 0.0005
	ringSeconds  = 0.006
	ringFrames   = 10 * ringSeconds * RateHz
	// frameHz is the resonance of the frame, which knocks ring.
	frameHz = 280
	mainsHz = 50
)

// synth makes the signal. Each block depends only on the seed and its place,
// so that a restarted rig goes on exactly as an uninterrupted one.
type synth struct {
	seed   uint64
	defect defect
	random rand.PCG
	wave   [blockFrames]float64
	// angle, in turns, and speed follow the shaft through a block of a slew.
	angle, speed [blockFrames]float64
}

// fill writes the block that starts at the given second of the life.
func (s *synth) fill(samples [][]float64, second int64, lifeShare float64, d operation) {
	s.random.Seed(s.seed, uint64(second))
	rng := rand.New(&s.random)
	seized, w, start := lifeShare >= 1, wearAt(lifeShare), float64(second)
	for c, channel := range samples {
		level := max(noiseFloorG[c]*w.noiseGain*d.speed*math.Sqrt(d.load), sensorNoiseG)
		if seized {
			level = sensorNoiseG
		}
		for i := range channel {
			channel[i] = level * rng.NormFloat64()
		}
	}
	if seized {
		return
	}
	if d != testStand {
		s.addSurroundings(samples, start, d)
	}
	if d.speed == 0 {
		return
	}
	for _, line := range lines {
		oscillate(s.wave[:], complex(0, 2*math.Pi*line.hz*d.speed), start)
		gain := d.speed * d.load * flankGain(line.hz, d.reversed)
		for c, channel := range samples {
			floats.AddScaled(channel, gain*line.g[c], s.wave[:])
		}
	}
	if w.impactG > 0 {
		w.impactG *= d.speed * math.Sqrt(d.load)
		s.addImpacts(samples, start, w, s.defect.hz*d.speed)
	}
}

// flankGain makes the mesh louder in reverse, where the teeth meet on their other flanks.
func flankGain(lineHz float64, reversed bool) float64 {
	if reversed && lineHz >= gearMeshHz {
		return 1.4
	}
	return 1
}

func (s *synth) addTone(samples [][]float64, start, hz, peakG float64) {
	oscillate(s.wave[:], complex(0, 2*math.Pi*hz), start)
	for _, channel := range samples {
		floats.AddScaled(channel, peakG, s.wave[:])
	}
}

// addSurroundings colours the noise that the samples hold, and adds hum and any knock.
func (s *synth) addSurroundings(samples [][]float64, start float64, d operation) {
	const frameDamping, humG = 0.9, 0.002
	a, b := 2*frameDamping*math.Cos(2*math.Pi*frameHz/RateHz), frameDamping*frameDamping
	oscillate(s.wave[:], complex(0, 2*math.Pi*mainsHz), start)
	for _, channel := range samples {
		var previous, frame, frameBefore float64
		for i, white := range channel {
			frame, frameBefore = white+a*frame-b*frameBefore, frame
			channel[i], previous = white+d.friction*(white-previous)+d.rumble*(frame-frameBefore)+humG*s.wave[i], white
		}
	}
	if d.knockG > 0 {
		oscillate(s.wave[:], complex(-1/(5*ringSeconds), 2*math.Pi*frameHz), 0)
		for c, channel := range samples {
			floats.AddScaled(channel[blockFrames/3:], d.knockG*impactShare[c], s.wave[:blockFrames-blockFrames/3])
		}
	}
}

// addImpacts rings the resonance each time the defect strikes.
func (s *synth) addImpacts(samples [][]float64, start float64, w wear, passingHz float64) {
	// The impact before the block may still be ringing.
	for n := math.Floor(start*passingHz) - 1; n < (start+1)*passingHz+1; n++ {
		s.random.Seed(^s.seed, uint64(n+1))
		slip, force := s.defect.strike(rand.New(&s.random))
		s.ring(samples, w.pole(), ringFrames, (n+slip)/passingHz-start, w.impactG*force*s.defect.force(n))
	}
}

// ring adds what the block holds of a resonance that is struck at a time from the block's start.
func (s *synth) ring(samples [][]float64, pole complex128, frames int, at, peakG float64) {
	first := int(math.Ceil(at * RateHz))
	from, to := max(first, 0), min(first+frames, blockFrames)
	if from >= to {
		return
	}
	wave := s.wave[from:to]
	oscillate(wave, pole, float64(from)/RateHz-at)
	for c, channel := range samples {
		floats.AddScaled(channel[from:to], peakG*impactShare[c], wave)
	}
}

// oscillate writes Im(exp(pole·t)) for t from start on, by the recurrence of a
// two-pole resonator, which is far cheaper than a sine for each sample.
func oscillate(dst []float64, pole complex128, start float64) {
	step := cmplx.Exp(pole / RateHz)
	a, b := 2*real(step), real(step*cmplx.Conj(step))
	first := cmplx.Exp(pole * complex(start, 0))
	now, next := imag(first), imag(first*step)
	for i := range dst {
		dst[i] = now
		now, next = next, a*next-b*now
	}
}
