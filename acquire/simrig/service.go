package simrig

import (
	"math"
	"math/rand/v2"
)

// The working day, in seconds.
const (
	hour, day   = 3600, 24 * 3600
	shift       = 16 * hour
	rampSeconds = 20
	// The speed is drawn anew every two hours, and the load every half hour.
	speedEvery, loadEvery = 2 * hour, hour / 2
	slowSpeed             = 0.7
	reverseEvery          = 2700
	// A reversal slows down, rests and speeds up, for this long each.
	reversalSeconds = 8
	greasedOnDay    = 2
	knocksAnHour    = 2
)

// operation is how the rig is being run during one second.
type operation struct {
	// speed and load are 1 on the test stand.
	speed, load float64
	reversed    bool
	// friction is the hiss of a cold or freshly greased raceway, against the noise floor.
	friction float64
	// rumble is the frame's resonance, likewise.
	rumble float64
	knockG float64
}

var testStand = operation{speed: 1, load: 1}

// draw returns a number from 0 to 1 that is the same throughout one slot of one matter.
func draw(seed uint64, matter byte, slot int64) float64 {
	return rand.New(rand.NewPCG(seed^uint64(matter)<<56, uint64(slot))).Float64()
}

// inService returns the operation of a rig that works 16 hours a day.
func inService(seed uint64, second int64) operation {
	clock := float64(second % day)
	d := operation{speed: 1, load: 0.6 + 0.8*draw(seed, 'l', second/loadEvery), reversed: second/reverseEvery%2 == 1}
	if draw(seed, 's', second/speedEvery) < 0.4 {
		d.speed = slowSpeed
	}
	fromReversal := math.Abs(math.Remainder(float64(second), reverseEvery))
	ramp := min(clock/rampSeconds, (shift-clock)/rampSeconds, fromReversal/reversalSeconds-0.5, 1)
	slip := 0.025 * (d.load - 1)
	d.speed *= max(ramp, 0) * (1 - slip)

	// Fresh grease churns for some hours, and then runs quieter until it has aged.
	greased := 0.0
	if since := second - greasedOnDay*day - 5*hour; since >= 0 {
		hours := float64(since%(7*day)) / hour
		greased = 1.2*math.Exp(-hours/1.5) - 0.25*math.Exp(-hours/48)
	}
	d.friction, d.rumble = 0.4+0.8*math.Exp(-clock/(hour/3))+greased, 0.3*d.load
	if draw(seed, 'k', second) < float64(knocksAnHour)/hour {
		d.knockG = 0.5 + 1.5*draw(seed, 'g', second)
	}
	return d
}
