package modelinput

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// The shapes of the ASH model's inputs.
const (
	// Window is the number of HI values in each.
	Window = 200
	// Views counts the forms of the HI: current, z-score and min-max.
	Views = 3
	// ContextWidth is the length of the context without the evidence.
	ContextWidth = 2
	// SystemViews counts the system HI's: at the start, and up to the onset.
	SystemViews = 2
)

// ASHInput is what the ASH model sees at one moment. Each slice is point after point.
type ASHInput struct {
	HI, System []float32
	// Context is not in the paper: the time since the onset, which a spread window
	// does not show, and the level's rise and the evidence of damage, which show the end when the HI does not.
	Context []float32
}

// Root undoes the HI's scaling. What is left grows about evenly with the wear.
func Root(hi float64) float64 { return math.Sqrt(math.Atanh(min(hi, 1-1e-9))) }

// Clock scales a count of snapshots for a model: a bench test is around 0.
func Clock(snapshots float64) float32 { return float32(0.7 * math.Log(snapshots/500)) }

// NewASHInput lays out three windows of Root values. The z-score and the min-max
// go by the initial window. They run into the thousands, so their logarithm is taken.
func NewASHInput(initial, toOnset, current []float64, sinceOnset, rise float64, e Evidence) ASHInput {
	const leastSpread, rootScale, logScale = 1e-3, 2, 0.3
	squash := func(x float64) float32 { return float32(logScale * math.Asinh(x)) }
	mean, deviation := stat.MeanStdDev(initial, nil)
	lowest := floats.Min(initial)
	span := floats.Max(initial) - floats.Min(initial)
	in := ASHInput{
		HI:      make([]float32, 0, Window*Views),
		System:  make([]float32, 0, Window*SystemViews),
		Context: append([]float32{Clock(sinceOnset), float32(rise)}, e[:DamageWidth]...),
	}
	for i, x := range current {
		in.HI = append(in.HI, float32(rootScale*x), squash((x-mean)/(deviation+leastSpread)),
			squash((x-lowest)/(span+leastSpread)))
		in.System = append(in.System, float32(rootScale*initial[i]), float32(rootScale*toOnset[i]))
	}
	return in
}

// Spread returns Window values at even distances along a series, from its first
// to its last. The paper takes the last 200, which in a life of years show nothing.
func Spread[T float32 | float64](series []T) []float64 {
	window := make([]float64, Window)
	for i := range window {
		at := float64(i) * float64(len(series)-1) / (Window - 1)
		below := int(at)
		from := float64(series[below])
		to := float64(series[min(below+1, len(series)-1)])
		window[i] = from + (at-float64(below))*(to-from)
	}
	return window
}

// Trace remembers the course of the HI in bounded space. The zero value is empty.
type Trace struct {
	Initial []float32 `json:"initial"`
	// ToOnset is the window at the onset, and nil before it.
	ToOnset []float32 `json:"to_onset"`
	// Count is the number of values since the onset, or before it since the start.
	// Kept holds one in 2^Halvings of them.
	Count    int64     `json:"count"`
	Kept     []float32 `json:"kept"`
	Halvings int       `json:"halvings"`
	Newest   float32   `json:"newest"`
}

// Add takes the next HI.
func (t *Trace) Add(hi float64, onsetReached bool) {
	t.Newest = float32(Root(hi))
	if len(t.Initial) < Window {
		t.Initial = append(t.Initial, t.Newest)
	}
	if !onsetReached {
		t.ToOnset = nil // an ack can withdraw one
	} else if t.ToOnset == nil {
		t.ToOnset = Convert[float32](t.window())
		t.Count, t.Kept, t.Halvings = 0, nil, 0
	}
	if t.Count%(1<<t.Halvings) == 0 {
		t.Kept = append(t.Kept, t.Newest)
	}
	t.Count++
	if len(t.Kept) > Window {
		for i := range Window/2 + 1 {
			t.Kept[i] = t.Kept[2*i]
		}
		t.Kept, t.Halvings = t.Kept[:Window/2+1], t.Halvings+1
	}
}

func (t *Trace) window() []float64 {
	return Spread(append(slices.Clip(t.Kept), t.Newest))
}

// Input returns the ASH model's input, given Pool.Rise. The onset must have been reached.
func (t *Trace) Input(rise float64, e Evidence) ASHInput {
	return NewASHInput(Spread(t.Initial), Convert[float64](t.ToOnset), t.window(), float64(t.Count), rise, e)
}

// Convert returns values in another precision.
func Convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}
