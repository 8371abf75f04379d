package adc

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestTheRateShowsThroughBurstsAndStalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hz := rapid.SampledFrom([]float64{1000, 1953, 1969, 1999, 2000, 2001, 2048, 48000}).Draw(t, "hz")
		burst := rapid.IntRange(20, 2000).Draw(t, "burst")
		stallAt := time.Duration(rapid.IntRange(0, 50_000).Draw(t, "stall at")) * time.Millisecond
		stallEnd := stallAt + time.Duration(rapid.IntRange(0, 20_000).Draw(t, "stall"))*time.Millisecond
		rng, m, right := rand.New(rand.NewPCG(1, 1)), rateMeter{nominalHz: RateHz}, math.Abs(hz-RateHz) < 2
		for frames, now := burst, time.Duration(0); now < 100*time.Second; frames += burst {
			now = max(now, time.Duration(float64(frames)/hz*float64(time.Second))+time.Duration(rng.IntN(5e6)))
			if now >= stallAt {
				now = max(now, stallEnd)
			}
			m.add(burst, now)
			if right && m.wrong() {
				t.Fatalf("%g Hz taken for %g at %s", hz, m.hz, now)
			}
		}
		if m.right() != right || math.Abs(m.hz/hz-1) > 0.003 {
			t.Fatalf("%g Hz taken for %g", hz, m.hz)
		}
	})
}
