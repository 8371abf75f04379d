package report

import (
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"
)

// point is one of a curve.
type point struct{ x, y float64 }

// points are written as [[x, y], …], without the digits that no chart shows.
type points []point

// MarshalJSON leaves out what is not finite.
func (all points) MarshalJSON() ([]byte, error) {
	const xDigits, yDigits = 9, 4
	text := []byte{'['}
	for _, p := range all {
		if math.IsNaN(p.y) || math.IsInf(p.y, 0) {
			continue
		}
		if len(text) > 1 {
			text = append(text, ',')
		}
		text = strconv.AppendFloat(append(text, '['), p.x, 'g', xDigits, 64)
		text = strconv.AppendFloat(append(text, ','), p.y, 'g', yDigits, 64)
		text = append(text, ']')
	}
	return append(text, ']'), nil
}

// extremes stand for a stretch of a curve, so that no peak is lost when it is thinned.
type extremes struct{ low, high point }

func (e extremes) merge(later extremes) extremes {
	if later.low.y < e.low.y {
		e.low = later.low
	}
	if later.high.y > e.high.y {
		e.high = later.high
	}
	return e
}

// appendTo adds them in their order.
func (e extremes) appendTo(curve points) points {
	switch {
	case e.low.x < e.high.x:
		return append(curve, e.low, e.high)
	case e.low == e.high:
		return append(curve, e.low)
	}
	return append(curve, e.high, e.low)
}

// spectrumPoints takes values from bin 1. Beyond the first bins, it keeps the peak of
// stretches that widen with the frequency, so that any range from 0 Hz is drawn in full detail.
func spectrumPoints(values []float64, binHz float64) (curve points) {
	const binsPerWidening = 1024
	for from := 0; from < len(values); {
		to := min(from+max(from/binsPerWidening, 1), len(values))
		peak := from + floats.MaxIdx(values[from:to])
		curve = append(curve, point{float64(peak+1) * binHz, values[peak]})
		from = to
	}
	return curve
}

// column is one of a spectrogram. It stands for the time up to its End.
type column struct {
	End    float64 `json:"end"`
	Levels []byte  `json:"levels"`
}
