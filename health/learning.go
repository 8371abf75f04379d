package health

import (
	"fmt"
	"time"
)

// LeastLearningSnapshots is how many running snapshots the Learning stage lasts at least.
const LeastLearningSnapshots = minAverageSnapshots + onsetWindow

// learning follows the progress of that stage.
type learning struct {
	// Progress is from 0 to 1, and has stood still for Idle.
	Progress float64       `json:"progress"`
	Idle     time.Duration `json:"idle_ns"`
}

// Stuck reports whether learning has long made no progress.
func (t *Tracker) Stuck() bool { return t.Learning.Idle >= parameters.stuckAfter }

func (t *Tracker) followLearning(span, warmUp time.Duration) {
	progress := 1.0
	if t.HI.Threshold == 0 {
		done := min(t.Watched-t.MountedAt, warmUp) + time.Duration(t.HI.progress())*span
		progress = float64(done) / float64(max(warmUp+LeastLearningSnapshots*span, 1))
	}
	t.Learning.Idle += span
	if progress != t.Learning.Progress || progress == 1 {
		t.Learning = learning{Progress: progress}
	}
}

func (t *Tracker) whatWasLearned(usualG float64) string {
	if t.HI.Threshold == 0 || t.Stage != Learning {
		return ""
	}
	return fmt.Sprintf("learning is complete: the usual vibration is %.3g g RMS and the onset threshold is HI %.3g",
		usualG, t.HI.ThresholdValue())
}

// young reports whether so little has been learned that all of it may hold damage.
func (t *Tracker) young() bool {
	for _, b := range t.Baselines {
		if b.Residuals >= 2*parameters.establishedAfter {
			return false
		}
	}
	return true
}

// HasBaseline reports whether any healthy spectrum has been learned since the sensors were mounted.
func (t *Tracker) HasBaseline() bool { return t.HI.hasReference() }
