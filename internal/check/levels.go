package check

import (
	"context"
	"io"
	"math"
	"slices"
	"time"

	"edged/internal/config"
	"edged/internal/control"
	"edged/internal/monitor"
)

const (
	// A plateau is three levels in a row within 25% of each other.
	plateauLength = 3
	plateauSpread = 1.25
	// Levels closer than this leave no room for a threshold between them.
	leastContrast = 2
	// criticalMultiple lies above the alarms that are learned, as their backstop.
	criticalMultiple = 5
)

// levels holds each bearing's RMS in its strongest channel, snapshot by snapshot.
type levels map[string][]float64

func (l levels) add(r *report, bearings []control.Bearing) {
	for _, b := range bearings {
		highest := 0.0
		for _, c := range b.Channels {
			if c.RMSG != nil {
				highest = max(highest, *c.RMSG)
			}
		}
		if highest > 0 {
			l[b.Name] = append(l[b.Name], highest)
			r.line("", "levels", "%s: %.2g g RMS", b.Name, highest)
		}
	}
}

func (r *report) askForAStop(length time.Duration) {
	r.line("", "levels", "listening for %s. Let the machine rest with its drive powered, "+
		"and run it at each of its speeds, for %d lines or more each", length, plateauLength+1)
}

// sampleLevels listens to the converter itself.
func (r *report) sampleLevels(ctx context.Context, cfg *config.Config, length time.Duration) {
	r.askForAStop(length)
	heard := levels{}
	if r.sample(ctx, cfg, func(bearings []control.Bearing) error {
		length -= sampledSeconds * time.Second
		if bearings[0].Channels != nil {
			heard.add(r, bearings)
		}
		if length <= 0 {
			return io.EOF
		}
		return nil
	}) {
		r.propose(cfg.Bearings, heard)
	}
}

// followLevels takes the running daemon's snapshots.
func (r *report) followLevels(ctx context.Context, cfg *config.Config, length time.Duration) {
	const poll = 100 * time.Millisecond
	r.askForAStop(length)
	heard, seq := levels{}, int64(0)
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(poll) {
		status, err := control.GetStatus(cfg.StateDir)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			r.fail("daemon", "%v", err)
			return
		}
		if latest := status.Bearings[0].Latest; latest != nil && latest.Seq != seq {
			seq = latest.Seq
			heard.add(r, status.Bearings)
		}
	}
	r.propose(cfg.Bearings, heard)
}

func plateaus(levels []float64) (found []float64) {
	for i := plateauLength; i <= len(levels); i++ {
		run := slices.Sorted(slices.Values(levels[i-plateauLength : i]))
		if run[plateauLength-1] <= plateauSpread*run[0] {
			found = append(found, run[plateauLength/2])
		}
	}
	slices.Sort(found)
	return found
}

// propose puts the stop threshold midway, on a log scale, in the lowest clear gap between plateaus.
func (r *report) propose(bearings []monitor.Settings, heard levels) {
	for _, b := range bearings {
		steady, slowest := plateaus(heard[b.Name]), 1
		for slowest < len(steady) && steady[slowest] < leastContrast*steady[slowest-1] {
			slowest++
		}
		switch {
		case len(steady) == 0:
			r.fail("levels",
				"%s had no steady level. Listen for longer, and check its sensors with plain `edged check`", b.Name)
		case slowest == len(steady):
			r.fail("levels", "%s had only levels from %.2g to %.2g g RMS. Both stop and run the machine while this "+
				"listens; if you did, its level cannot tell them apart: set speed_topic",
				b.Name, steady[0], steady[len(steady)-1])
		default:
			resting, highest := steady[slowest-1], steady[len(steady)-1]
			r.ok("levels", "%s has %.2g g RMS at rest, and %.2g to %.2g turning. If it is sound, "+
				"put these in its [[bearing]] table:\n\nstopped_below_g = %.2g\ncritical_above_g = %.2g\n",
				b.Name, resting, steady[slowest], highest, math.Sqrt(resting*steady[slowest]), criticalMultiple*highest)
		}
	}
}
