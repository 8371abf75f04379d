package health

import (
	"math"
	"slices"

	"edged/dsp"
)

// A line was switched on if its power against the floor gains suddenGain from one snapshot to the next,
// while the floor's RMS gains under steadyFloor. A fresh spall raises both.
const suddenGain, steadyFloor = 10, 1.25

// tone is a line of one channel's spectrum.
type tone struct {
	Bin        float32 `json:"bin"`
	Prominence float32 `json:"over"`
	// Foreign is true if it came all at once. A defect's harmonics grow, and a drive's move with the speed.
	Foreign bool `json:"foreign,omitzero"`
	// Lasted counts the snapshots in which a foreign one has shown that it does not follow the speed.
	Lasted int `json:"lasted,omitzero"`
}

// tones follows a channel's lines from snapshot to snapshot.
type tones struct {
	// Lines is nil before the first.
	Lines []tone `json:"lines"`
	// Broadband is as measures gives it.
	Broadband float64 `json:"broadband"`
	// Varied is true if the speed did, which smears them.
	Varied bool `json:"varied"`
}

func (t *tones) near(bin float64) int {
	return slices.IndexFunc(t.Lines, func(known tone) bool { return sameLine(float64(known.Bin), bin) })
}

func sameLine(a, b float64) bool { return math.Abs(a-b) <= 1+parameters.speedTolerance*b/2 }

// follow takes a snapshot that is a multiple as fast as the one before, and the bins of the drive's own lines.
func (t *tones) follow(a analysed, own []float64, multiple float64, varied bool) {
	sharp, same := !varied && !t.Varied, math.Abs(multiple-1) <= parameters.speedTolerance
	steady := sharp && same
	broadband := a.measures.broadband(a.watched)
	calm := t.Lines != nil && (!steady || broadband-t.Broadband < math.Log(steadyFloor))
	// A line that was not listed may have been just too weak for that.
	unlisted := math.Log(dsp.LeastProminence)
	if len(t.Lines) == mostLines {
		unlisted = float64(t.Lines[mostLines-1].Prominence)
	}
	next := make([]tone, len(a.lines))
	for i, line := range a.lines {
		was := tone{Prominence: float32(unlisted)}
		if stayed := t.near(line.Bin); stayed >= 0 && (steady || t.Lines[stayed].Foreign) {
			was = t.Lines[stayed]
		} else if t.near(line.Bin/multiple) >= 0 {
			was.Prominence = float32(line.Prominence)
		}
		if was.Lasted == 0 && slices.ContainsFunc(own, func(bin float64) bool { return sameLine(bin, line.Bin) }) {
			was = tone{Prominence: float32(line.Prominence)}
		}
		sudden := calm && line.Prominence-float64(was.Prominence) > math.Log(suddenGain)
		// They are rounded, since every digit is written with each snapshot.
		next[i] = tone{Bin: float32(dsp.FourDigits(line.Bin)), Prominence: float32(math.Round(10*line.Prominence) / 10)}
		next[i].Foreign = was.Foreign || sudden
		// At a new speed, a line of the drive's own may be heard for the first time.
		if was.Lasted > 0 || was.Foreign && sharp && !same || sudden && steady {
			next[i].Lasted = min(was.Lasted+1, parameters.lastingSnapshots)
		}
	}
	t.Lines, t.Broadband, t.Varied = next, broadband, varied
}

// foreign returns those of the lines that were last followed.
func (t *tones) foreign(lines []dsp.Line) (found []dsp.Line) {
	for i, known := range t.Lines {
		if known.Foreign {
			found = append(found, lines[i])
		}
	}
	return found
}

// lasting returns the bins of the foreign tones that have stayed, the strongest first.
func (t *tones) lasting() (bins []float64) {
	for _, known := range t.Lines {
		if known.Lasted == parameters.lastingSnapshots {
			bins = append(bins, float64(known.Bin))
		}
	}
	return bins
}
