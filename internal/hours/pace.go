// Package hours turns the pace of the wear and the models' shares into running
// hours left, with an interval. Every time in it is measured from the wear
// itself, so a life that is twenty times as slow gets twenty times the hours.
package hours

import (
	"cmp"
	"math"

	"edged/internal/modelinput"
)

const (
	// The HI's pace is the time for the last two thirds of its rise, and the level's
	// the time for its last rise by 65%.
	hiShare   = 2.0 / 3
	levelRise = 0.5
	// The HI's averaging hides any pace under this many snapshots.
	fastestHI = 100
	// Wear has further to go while the HI's root has risen by less than this, and
	// an onset needs about the slight rise.
	wornHI, slightHI = 0.4, 0.05
	// The HI and the level are remembered in these steps, up to far beyond any failure.
	hiStep, levelStep = 0.005, 0.025
	mostSteps         = 600
	// The level is averaged over this share of the HI's pace, and four snapshots at least.
	averagedShare   = 1.0 / 200
	fewestSnapshots = 4
	// A level this far under its peak is a bearing that seems to heal.
	healingDrop = 0.15
)

// climb remembers when a value that never falls first reached each step.
type climb struct {
	Start float64   `json:"start"`
	Step  float64   `json:"step"`
	Peak  float64   `json:"peak"`
	At    []float64 `json:"at"`
}

func newClimb(value, step, now float64) climb {
	return climb{Start: value, Step: step, Peak: value, At: []float64{now}}
}

func (c *climb) add(value, now float64) {
	c.Peak = max(c.Peak, value)
	for len(c.At) < mostSteps && c.Start+c.Step*float64(len(c.At)) <= c.Peak {
		c.At = append(c.At, now)
	}
}

// reached returns when the climb was a rise below its peak, or else when it began.
func (c *climb) reached(rise float64) float64 {
	steps := min(max((c.Peak-rise-c.Start)/c.Step, 0), float64(len(c.At)-1))
	below := int(steps)
	return c.At[below] + (steps-float64(below))*(c.At[min(below+1, len(c.At)-1)]-c.At[below])
}

// Pace follows how fast the HI and the level have risen since the bearing was last
// known to be sound. The zero value is empty and ready.
type Pace struct {
	HI    climb `json:"hi"`
	Level climb `json:"level"`
	// Smoothed is the level now.
	Smoothed float64 `json:"smoothed"`
	// Now is the age in hours, and Period that of a snapshot.
	Now    float64 `json:"now"`
	Period float64 `json:"period"`
}

// Add takes the observation at an age in hours, which must have grown.
func (p *Pace) Add(o *modelinput.Observation, now float64) {
	root, step := modelinput.Root(o.HI), now-p.Now
	// A long step holds time at another speed.
	p.Now, p.Period = now, min(step, 2*cmp.Or(p.Period, step))
	if p.HI.At == nil || o.Sound {
		p.HI, p.Level = newClimb(root, hiStep, now), newClimb(max(p.Smoothed, 0), levelStep, now)
	}
	p.HI.add(root, now)
	p.Smoothed += (o.Loudness - p.Smoothed) * min(p.Period/(averagedShare*p.hiHours()), 1.0/fewestSnapshots)
	p.Level.add(p.Smoothed, now)
}

// ForgetPeak drops a level that has turned out not to be wear.
func (p *Pace) ForgetPeak(present float64) {
	if p.Level.At != nil {
		p.Smoothed, p.Level.Peak = present, min(p.Level.Peak, max(present, p.Level.Start))
		p.Level.At = p.Level.At[:min(len(p.Level.At), 1+int((p.Level.Peak-p.Level.Start)/p.Level.Step))]
	}
}

func (p *Pace) hiHours() float64 {
	return max(p.Now-p.HI.reached(hiShare*(p.HI.Peak-p.HI.Start)), fastestHI*p.Period)
}

// Evidence returns what an estimate goes by. A share is nil if its model is absent.
func (p *Pace) Evidence(hiwsan, ash *float32) Evidence {
	share := func(of *float32) float64 {
		if of == nil {
			return 0.5
		}
		return float64(*of)
	}
	hi := p.hiHours()
	level := min(p.Now-p.Level.reached(levelRise)+p.Period, hi)
	short := wornHI / min(max(p.HI.Peak-p.HI.Start, slightHI), wornHI)
	e := Evidence{Now: p.Now, LogPace: math.Log(hi), Terms: Terms{1, math.Log(level / hi), math.Log(short), share(hiwsan), share(ash)}}
	if p.Smoothed < p.Level.Peak-healingDrop {
		e.Healing = p.Now - p.Level.At[len(p.Level.At)-1]
	}
	return e
}
