package dsp

import "gonum.org/v1/gonum/floats"

// BandMeans cuts src into len(dst) bands of equal width and writes the mean of
// each to dst. With more bands than values, neighbouring bands share a value.
func BandMeans(dst, src []float64) {
	for i := range dst {
		band := Band(src, i, len(dst))
		dst[i] = floats.Sum(band) / float64(len(band))
	}
}

// Band returns band i of src cut into n bands of equal width, to the nearest
// value. It is never empty.
func Band(src []float64, i, n int) []float64 {
	from := i * len(src) / n
	return src[from:max((i+1)*len(src)/n, from+1)]
}

// MovingAverage writes the centred mean of width values of src to dst, which
// must not overlap it. The window shrinks at both ends.
func MovingAverage(dst, src []float64, width int) {
	// A running sum would lose a spectrum's weak bins to rounding.
	for i := range src {
		from := i - width/2
		span := src[max(from, 0):min(from+width, len(src))]
		dst[i] = floats.Sum(span) / float64(len(span))
	}
}
