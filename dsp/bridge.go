package dsp

import "gonum.org/v1/gonum/floats"

// MaxBridged is the longest gap that a Bridge fills, in samples.
const MaxBridged = 32

const (
	bridgeOrder   = 32
	bridgeHistory = 2048
)

// Bridge fills short gaps with the values that best fit an autoregressive model
// of the recent signal. A straight line would spread a strong resonance over the
// weak bands, which is just what damage does. The zero value is ready.
type Bridge struct {
	history []float64
	// fresh counts the samples that the model has not seen.
	fresh, fitted int
	// whitener holds the taps that leave only what is unpredictable; the first is 1.
	whitener [bridgeOrder + 1]float64
	mean     float64

	forward, backward []float64
	around            [2*bridgeOrder + MaxBridged]float64
	normal            [MaxBridged * MaxBridged]float64
}

// Add takes the next samples, measured or filled.
func (b *Bridge) Add(samples []float64) {
	if b.history == nil {
		b.history = make([]float64, 0, 2*bridgeHistory)
		b.forward = make([]float64, bridgeHistory)
		b.backward = make([]float64, bridgeHistory)
	}
	b.fresh += len(samples)
	samples = newest(samples, bridgeHistory)
	if len(b.history)+len(samples) > cap(b.history) {
		b.history = b.history[:copy(b.history, newest(b.history, bridgeHistory))]
	}
	b.history = append(b.history, samples...)
}

func newest(samples []float64, n int) []float64 { return samples[max(len(samples)-n, 0):] }

// Fill writes the gap between the samples added so far and those after it. There
// must be some of both.
func (b *Bridge) Fill(gap, after []float64) {
	if b.fresh >= b.fitted {
		b.fit(newest(b.history, bridgeHistory))
	}
	before, n := newest(b.history, bridgeOrder), len(gap)
	after = after[:min(len(after), bridgeOrder)]
	around := b.around[:bridgeOrder+n+len(after)]
	clear(around)
	for i, x := range before {
		around[bridgeOrder-len(before)+i] = x - b.mean
	}
	for i, x := range after {
		around[bridgeOrder+n+i] = x - b.mean
	}

	// Least squares on the whitened signal, at each sample that the gap touches.
	normal := b.normal[:n*n]
	clear(normal)
	clear(gap)
	for t := range n + len(after) {
		known := 0.0
		for lag, tap := range &b.whitener {
			known += tap * around[bridgeOrder+t-lag]
		}
		last := min(t, n-1)
		for i := max(t-bridgeOrder, 0); i <= last; i++ {
			gap[i] -= b.whitener[t-i] * known
			for j := i; j <= last; j++ {
				normal[i*n+j] += b.whitener[t-i] * b.whitener[t-j]
			}
		}
	}
	if !solveNormal(normal, gap) {
		clear(gap)
	}
	floats.AddConst(b.mean, gap)
}

// fit finds the whitener by Burg's method, which is always stable.
func (b *Bridge) fit(samples []float64) {
	b.fresh, b.fitted = 0, len(samples)
	b.mean = floats.Sum(samples) / float64(len(samples))
	b.whitener = [bridgeOrder + 1]float64{1}
	forward, backward := b.forward[:len(samples)], b.backward[:len(samples)]
	for i, x := range samples {
		forward[i], backward[i] = x-b.mean, x-b.mean
	}
	// Going on below this floor would fit rounding error, as on a pure tone.
	floor := 1e-9 * floats.Dot(forward, forward)
	for order := 1; order <= min(bridgeOrder, len(samples)/4); order++ {
		forward, backward = forward[1:], backward[:len(backward)-1]
		power := floats.Dot(forward, forward) + floats.Dot(backward, backward)
		if !(power > floor) {
			return
		}
		reflection := -2 * floats.Dot(forward, backward) / power
		for i, ahead := range forward {
			forward[i], backward[i] = ahead+reflection*backward[i], backward[i]+reflection*ahead
		}
		previous := b.whitener
		for i := 1; i <= order; i++ {
			b.whitener[i] += reflection * previous[order-i]
		}
	}
}
