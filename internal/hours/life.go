package hours

import "math"

// Life is a Weibull distribution of a bearing's life, as a multiple of the median. A life is
// the time until damage shows, and then a delay until failure.
type Life struct {
	Shape float64 `json:"shape"`
	// Delay is its share of the median life. A bearing that shows no damage has all of it to come.
	Delay float64 `json:"delay"`
	// Acceleration is the power of the RMS by which the RUL shortens, once that has begun to rise.
	Acceleration float64 `json:"acceleration"`
}

// UsualLife is one that was fitted to nothing. Its shape lies between ISO 281's two.
var UsualLife = Life{Shape: 1.3}

// survivor is the RUL of a bearing that shows no damage at an age.
type survivor struct {
	Life
	age, median float64
	// pace is how many times faster than usual it wears.
	pace float64
}

func (l Life) remaining(e Evidence, median float64) survivor {
	s := survivor{l, e.Age, median, 1}
	if e.Growing > 0 {
		s.pace = math.Exp(l.Acceleration * max(e.Level.Peak-quietLevel, 0))
	}
	return s
}

// Quantile adds that of the delay to that of the time until damage, which solves
// S(t) = (1 - p) S(age) for S(t) = 2^-(t / its median)^shape.
func (s survivor) Quantile(p float64) float64 {
	halvings, onsetMedian := -math.Log2(1-p), (1-s.Delay)*s.median
	unit := max(s.age, onsetMedian) // so that no power overflows
	onset := unit * math.Pow(math.Pow(s.age/unit, s.Shape)+halvings*math.Pow(onsetMedian/unit, s.Shape), 1/s.Shape)
	delay := s.Delay * s.median * math.Pow(halvings, 1/s.Shape)
	return max((onset-s.age+delay)/s.pace, shortest)
}
