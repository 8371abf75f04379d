package hours

import (
	"math"

	"edged/health"
	"edged/infer/modelinput"
)

// NetworkInput returns what the networks are told of the growth. It takes an expected life in hours, or 0.
func (g *Growth) NetworkInput(expectedLife float64) modelinput.Evidence {
	e := modelinput.Evidence{
		modelinput.CriticalShareAt: float32(g.CriticalShare()),
		modelinput.PeakAt:          float32(g.Level.Peak / 2),
		modelinput.SurgeAt:         float32(g.Surge()),
		modelinput.KurtosisAt:      float32(math.Log1p(g.Kurtosis.Peak)),
	}
	if g.Damaged() && g.Age > 0 {
		e[modelinput.DamagedAt], e[modelinput.AlarmedShareAt] = 1, float32(g.Alarmed/g.Age)
	}
	if g.Stage == health.Critical {
		e[modelinput.CriticalAt] = 1
	}
	e.SetExpectedLife(g.Age, expectedLife)
	return e
}
