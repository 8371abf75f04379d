package page

import "math"

const (
	// closeUpFrames are 4 s at 2 kHz: two turns at 30 rpm.
	closeUpFrames = 8192
	// closeUpSteps lie between the mean and the largest value, and are finer than any chart.
	closeUpSteps = 999
)

// closeUp is a waveform around its largest value, and about its mean.
type closeUp struct {
	StepG float64 `json:"step_g"`
	Steps []int16 `json:"steps"`
}

// newCloseUp takes a signal in pieces, and returns nil if that is empty or flat.
func newCloseUp(pieces [][]float32) *closeUp {
	mean, frames := meanOf(pieces)
	peak, peakAt, at := 0.0, 0, 0
	for _, piece := range pieces {
		for _, g := range piece {
			if size := math.Abs(float64(g) - mean); size > peak {
				peak, peakAt = size, at
			}
			at++
		}
	}
	if peak == 0 {
		return nil
	}
	length := min(closeUpFrames, frames)
	c := &closeUp{StepG: peak / closeUpSteps, Steps: make([]int16, 0, length)}
	skip := min(max(peakAt-length/2, 0), frames-length)
	for _, piece := range pieces {
		rest := piece[min(skip, len(piece)):]
		skip -= len(piece) - len(rest)
		for _, g := range rest[:min(len(rest), length-len(c.Steps))] {
			c.Steps = append(c.Steps, int16(math.Round((float64(g)-mean)/c.StepG)))
		}
	}
	return c
}

func meanOf(pieces [][]float32) (mean float64, frames int) {
	sum := 0.0
	for _, piece := range pieces {
		frames += len(piece)
		for _, g := range piece {
			sum += float64(g)
		}
	}
	return sum / float64(frames), frames
}
