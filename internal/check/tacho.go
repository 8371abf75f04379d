package check

import (
	"fmt"
	"slices"

	"edged/acquire"
)

// leastPulseV is well over the noise and the hum on an input.
const leastPulseV = 0.1

// tachoSwings holds the lowest and highest volts on each tachometer's channel.
type tachoSwings map[int][2]float64

func (t tachoSwings) add(format acquire.Format, b *acquire.Block) {
	if b.Frames() == 0 {
		return
	}
	for _, number := range format.Tachos {
		samples := b.Samples[slices.Index(format.Channels, number)]
		low, high := slices.Min(samples), slices.Max(samples)
		if earlier, heard := t[number]; heard {
			low, high = min(low, earlier[0]), max(high, earlier[1])
		}
		t[number] = [2]float64{low, high}
	}
}

func (t tachoSwings) judge(r *report, format acquire.Format) {
	for _, number := range format.Tachos {
		part := fmt.Sprint("channel ", number)
		switch volts, heard := t[number]; {
		case !heard:
		case volts[1]-volts[0] < leastPulseV:
			r.warn(part, "the tachometer stays at %.2f V. If the machine was turning, check its supply and its wiring",
				volts[1])
		default:
			r.ok(part, "the tachometer swings between %.2f and %.2f V", volts[0], volts[1])
		}
	}
}
