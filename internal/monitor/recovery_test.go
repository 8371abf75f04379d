package monitor_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"edged/dsp"
	"edged/internal/monitor"
	"edged/internal/testkit"
)

// meanBands returns the power in 32 bands, over snapshots and their channels.
func meanBands(features []*monitor.Features) []float64 {
	sum, bands := make([]float64, 32), make([]float64, 32)
	for _, f := range features {
		for _, c := range f.Channels {
			dsp.BandMeans(bands, c.PSD)
			floats.AddScaled(sum, 1/float64(len(features)), bands)
		}
	}
	return sum
}

func TestSweepConverterSpectrumAfterAFaultMatchesTheOneBefore(t *testing.T) {
	// Snapshots take a second, and the first begins once the sensors have settled.
	const settle, every, compared = 8, 22, 8
	// Chance gives a band 0.25 dB RMS.
	const toleranceDB = 1.2
	kindsOfFault := []string{
		`kind = "reset"`,
		`kind = "dead", for = "1s"`,
		`kind = "stall", for = "9s"`,
		`kind = "corrupt", for = "1s", amount = 0.5`,
		`kind = "preempt", for = "1s", amount = 0.1`,
		`kind = "clock", for = "1s", amount = 1.0003`,
		`kind = "unplug", for = "1s"`,
		`kind = "short", for = "1s"`,
		`kind = "shake", for = "1s", amount = 500`,
	}
	var tables []string
	for i, fault := range kindsOfFault {
		tables = append(tables, fmt.Sprintf(`at = "%ds", %s`, settle+(i+1)*every+1, fault))
	}
	testkit.Tabulate(t, "converter-recovery", "Chip | Worst band", kinds, func(t *testing.T, kind string) string {
		c := emulated(t, kind, "1s", "720h", fmt.Sprintf(`sensors.settle = "%ds"`, settle), faults(tables...))
		features, _ := watch(t, c, (len(tables)+1)*every)
		before, worstDB := meanBands(features[:every]), 0.0
		for i, fault := range kindsOfFault {
			after := meanBands(features[:(i+2)*every][(i+2)*every-compared:])
			for band := range after {
				offDB := 10 * math.Log10(after[band]/before[band])
				worstDB = max(worstDB, math.Abs(offDB))
				if !(math.Abs(offDB) < toleranceDB) {
					t.Errorf("after %s, band %d of %d is off by %.1f dB", fault, band+1, len(after), offDB)
				}
			}
		}
		return fmt.Sprintf("%.1f dB", worstDB)
	})
}
