package health

import (
	"math"

	"edged/dsp"
)

const (
	driveLines = 12
	// heardLines leaves room for those that damage adds.
	heardLines = 32
	// Prominence counts up to 20 dB, so that no one line outvotes the others.
	fullProminence = 4.6
	// A ratio must find this share of the drive's lines, and two of them.
	leastMatch = 0.5
	// A speed that is known is preferred unless another matches clearly better.
	nearlyAsGood = 0.8
	widestRatio  = 5.0
	// A line has left its place if that is a third as loud as it was.
	departedPower = 1.0 / 3
	departedShare = 1.0 / 3
)

// hearing is a snapshot's joint spectrum. It is empty if lines are not resolved.
type hearing struct {
	psd   []float64
	lines []dsp.Line
}

func hear(s Snapshot, faults []string) hearing {
	if !s.resolvesLines() {
		return hearing{}
	}
	psd := s.jointPSD(faults)
	return hearing{psd, dsp.Lines(psd, heardLines)}
}

// drive knows the machine by its lines, which all move in step with its speed.
type drive struct {
	// Lines are placed as at a ratio of 1.
	Lines []dsp.Line `json:"lines"`
	// Settled is true once they come from a finished baseline.
	Settled bool `json:"settled"`
	// Powers holds each line's power when it was last found at the present speed.
	Powers []float64 `json:"powers"`
	// RPM is the reported speed at a ratio of 1, or 0.
	RPM float64 `json:"rpm"`
}

func (d *drive) learn(psd []float64, ratio float64) {
	d.Lines = dsp.Lines(psd, driveLines)
	for i := range d.Lines {
		d.Lines[i].Bin /= ratio
	}
	d.remember(psd, ratio)
}

func (d *drive) remember(psd []float64, ratio float64) {
	d.Powers = d.Powers[:0]
	for _, line := range d.Lines {
		d.Powers = append(d.Powers, peakNear(psd, ratio*line.Bin))
	}
}

func peakNear(psd []float64, bin float64) (peak float64) {
	for _, power := range dsp.Around(psd, bin, speedTolerance*bin) {
		peak = max(peak, power)
	}
	return peak
}

// departed reports whether the lines have left their places at a ratio. Damage
// can bury them and add its own, but it cannot make their places quieter.
func (d *drive) departed(psd []float64, ratio float64) bool {
	var gone, all float64
	for i, line := range d.Lines {
		if all += weight(line); peakNear(psd, ratio*line.Bin) < departedPower*d.Powers[i] {
			gone += weight(line)
		}
	}
	return gone > departedShare*all
}

func weight(line dsp.Line) float64 { return min(line.Prominence, fullProminence) }

// match is how well a ratio explains the lines that were heard.
type match struct {
	ratio float64
	// share is that of the drive's lines which were found, and explained that of the heard ones.
	share, explained float64
}

// complete reports whether the drive's lines are all that is heard. Damage would have added more.
func (m match) complete() bool { return min(m.share, m.explained) >= nearlyAsGood }

// bestMatch tries each ratio within bounds that puts a drive's line on a heard one.
func (d *drive) bestMatch(heard []dsp.Line, lowest, highest float64) (best match) {
	for _, line := range d.Lines {
		for _, h := range heard {
			if ratio := h.Bin / line.Bin; ratio >= lowest && ratio <= highest {
				if m := d.matchAt(heard, ratio); m.share > best.share {
					best = m
				}
			}
		}
	}
	return best
}

// matchNear also tries the ratio itself, since coarse bins misplace a line by more than the tolerance.
func (d *drive) matchNear(heard []dsp.Line, ratio float64) match {
	near, at := d.bestMatch(heard, ratio*(1-speedTolerance), ratio*(1+speedTolerance)), d.matchAt(heard, ratio)
	if at.share > near.share {
		return at
	}
	return near
}

func (d *drive) matchAt(heard []dsp.Line, ratio float64) match {
	// A peak is placed to within a third of a bin, and wanders with the load.
	const slackBins, slackShare = 0.35, 0.004
	var taken [heardLines]bool
	var found, all, count, products, squares float64
	for _, line := range d.Lines {
		all += weight(line)
		want := ratio * line.Bin
		for i, h := range heard {
			if !taken[i] && math.Abs(h.Bin-want) <= slackBins+slackShare*want {
				taken[i], found, count = true, found+min(weight(line), weight(h)), count+1
				products, squares = products+h.Bin*line.Bin, squares+line.Bin*line.Bin
				break
			}
		}
	}
	if count < 2 {
		return match{}
	}
	var explained, allHeard float64
	for i, h := range heard {
		if allHeard += h.Prominence * h.Prominence; taken[i] {
			explained += h.Prominence * h.Prominence
		}
	}
	return match{products / squares, found / all, explained / allHeard}
}
