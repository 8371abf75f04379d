package dsp

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestKurtosisAndSpread(t *testing.T) {
	rng, signal := rand.New(rand.NewPCG(1, 0)), make([]float64, 8003)
	for i := range signal {
		signal[i] = 100 + rng.NormFloat64()
		if i < 1000 {
			signal[i] = 100 + 0.01*rng.NormFloat64()
		}
	}
	signal[3500], signal[6500] = 300, -50
	level := NewLevel(len(signal))
	level.Add(signal[:1234])
	level.Add(signal[1234:])
	want := stat.Moment(4, signal, nil) / math.Pow(stat.Moment(2, signal, nil), 2)
	if math.Abs(level.Kurtosis()/want-1) > 1e-9 {
		t.Errorf("kurtosis %g, want %g", level.Kurtosis(), want)
	}
	quietest, steady := level.Spread()
	if math.Abs(quietest-0.01) > 0.001 || math.Abs(steady-1) > 0.1 || level.RMS() < 2 {
		t.Errorf("quietest %g, steady %g and RMS %g around a pause and two knocks", quietest, steady, level.RMS())
	}
}

func TestLinesArePlacedBetweenBins(t *testing.T) {
	rng, w := rand.New(rand.NewPCG(2, 0)), NewWelch(1024, 1024)
	for i := range 20_000 {
		phase := 2 * math.Pi * float64(i) / 1024
		w.Add([]float64{rng.NormFloat64() + math.Sin(300.7*phase) + 5*math.Sin(17.25*phase)})
	}
	lines := Lines(density(w)[1:], 10)
	if len(lines) != 2 || math.Abs(lines[0].Bin-17.25) > 0.05 || math.Abs(lines[1].Bin-300.7) > 0.05 {
		t.Errorf("lines %v", lines)
	}
}
