package simrig

import "math"

// OnsetShare is the share of the simulated life at which the defect appears.
const OnsetShare = 0.55

// HealingShares are the middles of the self-healing episodes, as shares of the
// life: 61 h and 69 h of 72.
var HealingShares = [...]float64{61.0 / 72, 69.0 / 72}

const (
	healingWidth = 0.012
	healingDepth = 0.6
)

// wear is the state of the raceway at one moment.
type wear struct {
	impactG     float64 // peak response to one roller passing the defect
	resonanceHz float64 // what the impacts ring
	noiseGain   float64 // noise floor, as a multiple of a new bearing's
}

func (w wear) pole() complex128 { return complex(-1/ringSeconds, 2*math.Pi*w.resonanceHz) }

func wearAt(lifeShare float64) wear {
	damage := max(lifeShare-OnsetShare, 0) / (1 - OnsetShare)
	// Rollers hammer a spall's sharp edges flat, and it is quieter for a while.
	sharpness := 1.0
	for _, middle := range HealingShares {
		away := (lifeShare - middle) / healingWidth
		sharpness -= healingDepth * math.Exp(-away*away)
	}
	runaway := math.Pow(damage, 40)
	return wear{
		impactG:     (0.3*damage + 0.9*runaway) * sharpness,
		resonanceHz: 640 - 90*damage,
		noiseGain:   1 + (2*damage*damage+5*runaway)*sharpness,
	}
}
