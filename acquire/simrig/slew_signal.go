package simrig

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

const (
	// restingHumG is the peak of the mains' hum, about as faint as the sensors' noise.
	restingHumG = 0.0005
	// A shock rings the frame, and has died away after shockSeconds.
	shockDecaySeconds = 0.03
	shockSeconds      = 10 * shockDecaySeconds
	// backlashSeconds is how long the pinion takes to cross the gap between the teeth.
	backlashSeconds = 0.15
	// sineSteps keeps the table's error 70 dB under each line.
	sineSteps = 1 << 13
)

// sine holds one cycle. A line whose frequency changes has no recurrence, and math.Sin is ten times slower.
var sine = func() (table [sineSteps]float64) {
	for i := range table {
		table[i] = math.Sin(2 * math.Pi * float64(i) / sineSteps)
	}
	return table
}()

// fillSlewing writes the block that starts at the given second of a rig that works in slews.
func (s *synth) fillSlewing(samples [][]float64, second int64, lifeShare float64, move *slew) {
	start, w := float64(second), wearAt(min(lifeShare, 1))
	moving := lifeShare < 1 && start+1 > move.start
	clear(s.speed[:])
	if moving {
		s.follow(move, start)
	}
	s.random.Seed(s.seed, uint64(second))
	rng := rand.New(&s.random)
	for c, channel := range samples {
		floorG := noiseFloorG[c] * w.noiseGain
		for i := range channel {
			channel[i] = max(floorG*s.speed[i], sensorNoiseG) * rng.NormFloat64()
		}
	}
	s.addTone(samples, start, mainsHz, restingHumG)
	if !moving {
		return
	}
	s.addLockedLines(samples, move.direction < 0)
	shock := complex(-1/shockDecaySeconds, 2*math.Pi*frameHz)
	s.ring(samples, shock, shockSeconds*RateHz, move.start+backlashSeconds-start, move.backlashG*math.Sqrt(move.speed))
	s.ring(samples, shock, shockSeconds*RateHz, move.end()-start, move.brakeG*math.Sqrt(move.speed))
	if w.impactG > 0 {
		s.addLockedImpacts(samples, start, w, move)
	}
}

// follow notes the shaft's angle and speed at each sample of a block.
func (s *synth) follow(move *slew, start float64) {
	now := move.turnsAt(start)
	for i := range s.angle {
		next := move.turnsAt(start + float64(i+1)/RateHz)
		s.angle[i] = move.before.angle + move.direction*now
		s.speed[i] = (next - now) * (RateHz / rotationHz)
		now = next
	}
}

// addLockedLines adds the lines as orders of the shaft.
func (s *synth) addLockedLines(samples [][]float64, reversed bool) {
	for _, line := range lines {
		stepsPerTurn := sineSteps * line.hz / rotationHz
		for i, angle := range s.angle[:] {
			s.wave[i] = s.speed[i] * sine[int64(stepsPerTurn*angle)&(sineSteps-1)]
		}
		for c, channel := range samples {
			floats.AddScaled(channel, flankGain(line.hz, reversed)*line.g[c], s.wave[:])
		}
	}
}

// addLockedImpacts rings the resonance at each angle at which the defect strikes.
func (s *synth) addLockedImpacts(samples [][]float64, start float64, w wear, move *slew) {
	// An impact before the block may still be ringing.
	from, to := start-ringFrames/RateHz, start+1
	whole := move.turnsAt(move.end())
	firstTurns := max(move.turnsAt(from), move.loaded.least*whole)
	lastTurns := min(move.turnsAt(to), move.loaded.most*whole)
	order := s.defect.hz / rotationHz
	first, last := order*move.angleAt(from), order*move.angleAt(to)
	for n := math.Floor(min(first, last)); n <= math.Ceil(max(first, last)); n++ {
		// The slew is in the seed, since the way back meets the same n.
		s.random.Seed(^s.seed^math.Float64bits(move.start), uint64(int64(n)))
		slip, force := s.defect.strike(rand.New(&s.random))
		turns := move.direction * ((n+slip)/order - move.before.angle)
		if turns <= firstTurns || turns > lastTurns {
			continue
		}
		at := move.reaches(turns, from, to)
		s.ring(samples, w.pole(), ringFrames, at-start, w.impactG*move.speedAt(at)*force*s.defect.force(n))
	}
}
