package health

import (
	"math"
	"slices"
	"time"
)

// ASHHI is the paper's health indicator over a bearing's channels, with its first predicting time.
type ASHHI struct {
	// RunningMax is the highest distance so far, and Threshold the onset's.
	RunningMax float64 `json:"held"`
	Threshold  float64 `json:"threshold"`
	// OnsetReached is true from the first predicting time on.
	OnsetReached bool `json:"onset_reached"`
	// Carried is the part of RunningMax from before a remount.
	Carried float64 `json:"carried"`
	// Speed is the one that every spectrum is referred to, or 0 before the first.
	Speed    float64     `json:"speed"`
	Channels []hiChannel `json:"channels"`
	Onset    onset       `json:"onset"`
	Formula  Formula     `json:"-"`
}

// hiChannel learns by itself, so that any sensor can drop out or join late.
type hiChannel struct {
	Average   average    `json:"average,omitzero"`
	Indicator *indicator `json:"indicator"`
	// RunningMax is the channel's part in the HI. While it cannot be measured, it
	// rises with those that can: they then count in full, and nothing jumps.
	RunningMax float64 `json:"held"`
}

// Change is one channel's spectrum against the HI's healthy one.
type Change struct {
	// Segments holds each one's power as a multiple of what it had.
	Segments []float64
	// Power and HealthyPower are their sums, now and then.
	Power, HealthyPower float64
}

// learn takes each channel's spectrum, or nil. The channels that learn together finish together.
func (h *ASHHI) learn(spectra [][]float64, maskLines bool) {
	var learning []*hiChannel
	settled := true
	for i, psd := range spectra {
		if c := &h.Channels[i]; psd != nil && c.Indicator == nil {
			settled = c.Average.add(psd) && settled
			learning = append(learning, c)
		}
	}
	for _, c := range learning {
		if settled {
			c.Indicator, c.Average = newIndicator(c.Average, maskLines), average{}
		}
	}
}

// measure takes each channel's spectrum, or nil, and returns the changes of those that have been learned.
// referred is true if they are from another speed, and damaged if there is no passing change left to wait out.
func (h *ASHHI) measure(
	spectra [][]float64, referred, damaged bool, span, persistence time.Duration,
) (changes []Change) {
	weight := averagingWeight(span, persistence)
	if h.OnsetReached || damaged {
		weight = averagingWeight(span, 0)
	}
	var mean distances
	var rise, measured float64
	others := make([]*hiChannel, 0, len(spectra))
	for i, psd := range spectra {
		c := &h.Channels[i]
		if psd == nil || c.Indicator == nil {
			others = append(others, c)
			continue
		}
		change := c.Indicator.Reference.compare(psd, referred)
		if c.Indicator.skips(change, referred) {
			// A knock is no change of the bearing's, but the models must not wait for a burst's end.
			others = append(others, c)
			if c.Indicator.Skipped >= parameters.limitSnapshots {
				changes = append(changes, change)
			}
			continue
		}
		d := c.Indicator.add(change, h.Formula, weight)
		if h.Formula == RunningMax {
			d.runningMax = max(d.runningMax, c.RunningMax)
		}
		rise, c.RunningMax = rise+d.runningMax-c.RunningMax, d.runningMax
		mean = distances{now: mean.now + d.now, jitter: mean.jitter + d.jitter, growth: max(mean.growth, d.growth)}
		changes, measured = append(changes, change), measured+1
	}
	if measured == 0 {
		return changes
	}
	for _, c := range others {
		c.RunningMax += rise / measured
	}
	mean.runningMax, mean.now, mean.jitter = h.sinceMounted(), mean.now/measured, mean.jitter/measured
	if runningMax := h.Carried + mean.runningMax; runningMax > h.RunningMax || h.Formula != RunningMax {
		h.RunningMax = runningMax
	}
	reached := h.Onset.add(mean, span, persistence)
	if !h.OnsetReached {
		h.Threshold, h.OnsetReached = max(h.Threshold, h.Onset.Threshold), reached
	}
	return changes
}

func (h *ASHHI) sinceMounted() (runningMax float64) {
	for _, c := range h.Channels {
		runningMax += c.RunningMax / float64(len(h.Channels))
	}
	return runningMax
}

// hasReference reports whether any channel's healthy spectrum has been learned.
func (h *ASHHI) hasReference() bool {
	return slices.ContainsFunc(h.Channels, func(c hiChannel) bool { return c.Indicator != nil })
}

// progress returns the snapshots learned, out of LeastLearningSnapshots.
func (h *ASHHI) progress() (snapshots int) {
	if h.hasReference() {
		return minAverageSnapshots + h.Onset.Count
	}
	for _, c := range h.Channels {
		snapshots = max(snapshots, min(c.Average.Count, minAverageSnapshots))
	}
	return snapshots
}

// withdrawOnset makes the next one need a new rise.
func (h *ASHHI) withdrawOnset() {
	h.OnsetReached = false
	if !h.Onset.learning() {
		h.Onset.rearm(h.sinceMounted())
		h.Threshold = max(h.Threshold, h.Carried+h.Onset.Threshold)
	}
}

// remount drops the healthy spectra. A worn bearing goes on from its HI.
func (h *ASHHI) remount(channels int, worn bool) {
	h.Speed, h.Channels, h.Onset, h.Carried = 0, make([]hiChannel, channels), onset{}, 0
	if worn || h.OnsetReached {
		h.Carried = h.RunningMax
	}
}

// Value returns the HI, from 0 to 1.
func (h *ASHHI) Value() float64 { return scaleHI(h.RunningMax) }

// ThresholdValue returns the HI at the onset, or 0 until that has been learned.
func (h *ASHHI) ThresholdValue() float64 { return scaleHI(h.Threshold) }

// scaleHI maps a running maximum into 0..1. Squaring keeps the estimate's own
// noise, which any maximum collects, close to 0.
func scaleHI(runningMax float64) float64 { return math.Tanh(runningMax * runningMax) }
