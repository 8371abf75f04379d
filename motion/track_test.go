package motion

import (
	"math"
	"slices"
	"testing"
)

func TestAFastSwingIsFollowedOnlyFromRegularPulses(t *testing.T) {
	const rateHz, seconds, pulseHz, swingHz = 2000, 20, 30, 0.49
	g := newGrid(seconds*rateHz, rateHz)
	whole := stretch{0, g.count}
	for _, bounces := range []bool{false, true} {
		pulses, angle := make([]float64, g.samples), 0.0
		for i := range pulses {
			angle += pulseHz * (1 + 0.3*math.Cos(2*math.Pi*swingHz*float64(i)/rateHz)) / rateHz
			pulses[i] = math.Mod(math.Floor(2*angle), 2)
		}
		if bounces {
			copy(pulses[rateHz:], []float64{0, 1, 0, 1})
		}
		var tachometer Tachometer
		tachometer.Add(pulses)
		speeds := tachometer.track(g, []stretch{whole}, 1)
		counted := slices.Clone(speeds.rpms)
		speeds.smooth(whole)
		if doubted := !slices.Equal(speeds.rpms, counted); doubted != bounces {
			t.Errorf("with bounces %v, the speeds are %.0f", bounces, speeds.rpms)
		}
	}
}
