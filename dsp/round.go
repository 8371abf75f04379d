package dsp

import "math"

// FourDigits rounds a measurement, so that its text is short. One that is next to
// nothing comes out as 0, and one that is negative or absurd as NaN.
func FourDigits(x float64) float64 {
	if !(x >= 0 && x < 1e18) {
		return math.NaN()
	}
	if x <= 1e-18 {
		return 0
	}
	// Powers of ten are exact only from 1 up.
	places := 3 - int(math.Floor(math.Log10(x)))
	if places < 0 {
		return math.Round(x/math.Pow10(-places)) * math.Pow10(-places)
	}
	return math.Round(x*math.Pow10(places)) / math.Pow10(places)
}
