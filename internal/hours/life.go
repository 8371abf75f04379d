package hours

import "math"

// Life is a Weibull distribution of a bearing's life, as a multiple of the median.
type Life struct {
	Shape float64 `json:"shape"`
	// OnsetShare is the share of a life by which damage shows. A bearing without
	// any will outlive its age divided by this.
	OnsetShare float64 `json:"onset_share"`
}

// UsualLife is one that was fitted to nothing. Its shape lies between ISO 281's two.
var UsualLife = Life{Shape: 1.3, OnsetShare: 1}

// Remaining returns the RUL of a bearing with no damage at an age, given the median life.
func (l Life) Remaining(age, median float64) Distribution { return survivor{l, age, median} }

type survivor struct {
	Life
	age, median float64
}

// Quantile solves S(life) = (1 - p) S(outlived), where S(t) = 2^-(t / median)^shape.
func (s survivor) Quantile(p float64) float64 {
	outlived := s.age / s.OnsetShare
	unit := max(outlived, s.median) // so that no power overflows
	power := math.Pow(outlived/unit, s.Shape) - math.Log2(1-p)*math.Pow(s.median/unit, s.Shape)
	return max(unit*math.Pow(power, 1/s.Shape)-s.age, shortest)
}
