package motion

// leastSwing is the least height of a pulse, in volts or in the recording's unit. Less is an idle input's noise.
const leastSwing = 0.05

// Edges were noise too if the signal later swings so many times as far.
const noiseRatio = 3

// Tachometer finds the rising edges of a pulse train, of any height and offset.
type Tachometer struct {
	// edges holds their places in the snapshot, in samples.
	edges     []float64
	position  int
	low, high float64
	previous  float64
	// firstSwing is the signal's at the first edge.
	firstSwing float64
	// heard is false before the first sample, and armed true once the signal has been low.
	heard, armed bool
	// gapped is true if samples were missed, and pulses with them.
	gapped bool
}

// Add takes the next samples.
func (t *Tachometer) Add(samples []float64) {
	for _, x := range samples {
		if !t.heard {
			t.low, t.high, t.heard = x, x, true
		}
		t.low, t.high = min(t.low, x), max(t.high, x)
		// Two thresholds keep a slow or noisy edge from counting twice.
		swing := t.high - t.low
		if swing > noiseRatio*t.firstSwing {
			t.edges = t.edges[:0]
		}
		if len(t.edges) == 0 {
			t.firstSwing = swing
		}
		rising := t.low + 0.6*swing
		switch {
		case x < t.low+0.4*swing && swing > leastSwing:
			t.armed = true
		case x > rising && t.armed:
			t.armed = false
			t.edges = append(t.edges, float64(t.position)-min((x-rising)/(x-t.previous), 1))
		}
		t.previous = x
		t.position++
	}
}

// Skip passes over a gap.
func (t *Tachometer) Skip(samples int) {
	t.position += samples
	t.armed, t.gapped = false, true
}

// Reset starts the next snapshot.
func (t *Tachometer) Reset() { *t = Tachometer{edges: t.edges[:0]} }
