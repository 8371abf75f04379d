package dsp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
)

// FIR filters a stream, and may change its rate by a ratio of whole numbers.
type FIR struct {
	// phases holds the taps, oldest sample first, for each place that an output
	// can take between two inputs.
	phases [][]float64
	// step and next count in phases: from output to output, and from the next
	// input to the next output.
	step, next int
	input      []float64
}

// NewFIR returns a filter with symmetric taps that keeps the rate.
func NewFIR(taps []float64) *FIR { return &FIR{phases: [][]float64{taps}, step: 1} }

// NewResampler returns a filter from one rate to another. As shares of the lower
// rate, it is flat to 0.425 and 70 dB down from 0.575.
func NewResampler(fromHz, toHz int) *FIR {
	const (
		transition    = 0.15
		blackmanWidth = 5.5
	)
	common := fromHz
	for rest := toHz; rest > 0; {
		common, rest = rest, common%rest
	}
	up, down := toHz/common, fromHz/common
	slower := float64(max(up, down))
	length := int(math.Ceil(blackmanWidth / transition * slower / float64(up)))
	taps := window.NewValues(window.Blackman, length*up)
	for i := range taps {
		if x := math.Pi * (float64(i) - float64(len(taps)-1)/2) / slower; x != 0 {
			taps[i] *= math.Sin(x) / x
		}
	}
	f := &FIR{step: down}
	for p := range up {
		phase := make([]float64, length)
		for i := range phase {
			phase[length-1-i] = taps[i*up+p]
		}
		// With one gain in every phase, a constant stays a constant.
		floats.Scale(1/floats.Sum(phase), phase)
		f.phases = append(f.phases, phase)
	}
	return f
}

// Length returns how many samples each output rests on.
func (f *FIR) Length() int { return len(f.phases[0]) }

// Filter appends the outputs for the next samples to dst, which may share their
// memory. The signal is taken to have stood at its first value.
func (f *FIR) Filter(dst, samples []float64) []float64 {
	if len(samples) == 0 {
		return dst
	}
	length, up := f.Length(), len(f.phases)
	if f.input == nil {
		f.input = slices.Repeat(samples[:1], length-1)
	}
	f.input = append(f.input, samples...)
	for ; f.next < len(samples)*up; f.next += f.step {
		dst = append(dst, floats.Dot(f.phases[f.next%up], f.input[f.next/up:][:length]))
	}
	f.next -= len(samples) * up
	f.input = f.input[:copy(f.input, f.input[len(samples):])]
	return dst
}

// Equaliser returns the symmetric taps that best undo a smooth response, by
// least squares. The response takes a frequency as a share of the sample rate.
func Equaliser(response func(float64) float64) []float64 {
	const (
		half   = 6
		points = 64
		// No symmetric filter still rises at the Nyquist frequency, so the fit stops short of it.
		highest = 0.425
	)
	gains := make([]float64, half+1)
	normal := make([]float64, (half+1)*(half+1))
	fit := make([]float64, half+1)
	for i := range points {
		share := highest * float64(i) / (points - 1)
		for k := range gains {
			gains[k] = 2 * math.Cos(2*math.Pi*share*float64(k)) * response(share)
		}
		for k, gain := range gains {
			floats.AddScaled(normal[k*len(gains):][:len(gains)], gain, gains)
		}
		floats.Add(fit, gains)
	}
	solveNormal(normal, fit) // cosines are independent wherever the response is not 0
	taps := make([]float64, 2*half+1)
	for k := range half + 1 {
		taps[half-k] += fit[k]
		taps[half+k] += fit[k]
	}
	return taps
}
