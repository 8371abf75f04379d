package check

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/internal/config"
	"edged/internal/modelbundle"
	"edged/internal/monitor"
)

const (
	timedSnapshots = 25
	// mostRehearsed is far more than a baseline takes.
	mostRehearsed = 200
	// longestRehearsed has as many bins as any longer snapshot.
	longestRehearsed = 50 * time.Second
	// rest stands in for the wait before a snapshot's last block.
	rest = 5 * time.Millisecond
)

// latency measures what the daemon would take on this machine, once every model runs.
func (r *report) latency(ctx context.Context, cfg *config.Config, bundle *modelbundle.Bundle) {
	all := rehearse(ctx, cfg, bundle)
	if len(all) < timedSnapshots {
		r.warn("latency", "not measured")
		return
	}
	slices.Sort(all)
	median := all[len(all)/2]
	text := fmt.Sprintf("%.2f ms from a last sample to the last bearing's reading, and %.2f at worst, "+
		"on a simulated signal. The budget is %d ms",
		median, slices.Max(all), monitor.BudgetMS)
	if median <= monitor.BudgetMS {
		r.ok("latency", "%s", text)
	} else {
		r.warn("latency",
			"%s, so readings will be right but late. Lighten the gateway's load, or give it fewer bearings", text)
	}
}

// rehearse plays the simulated rig to the config's bearings, and returns the last one's latencies.
func rehearse(ctx context.Context, cfg *config.Config, bundle *modelbundle.Bundle) (latenciesMS []float64) {
	snapshot := min(cfg.Source.Format().SnapshotLength().Round(time.Second), longestRehearsed)
	rig := simrig.New(simrig.Opts{Life: 1000 * mostRehearsed * snapshot, Snapshot: snapshot, Tacho: true})
	format := rig.Format()
	format.Channels, format.Tachos = cfg.Source.Format().Channels, cfg.Source.Format().Tachos
	var bearings []*monitor.Bearing
	for _, settings := range cfg.Bearings {
		// Any level is critical, which brings the onset and with it the second model.
		settings.WarmUp, settings.StoppedBelowG = 0, 0
		settings.CriticalAboveG = math.SmallestNonzeroFloat64
		bearings = append(bearings, monitor.NewBearing(monitor.Identity{}, settings, bundle))
	}
	extractor := monitor.NewExtractor(format, func(f *monitor.Features) error {
		outcomes := monitor.AssessAll(bearings, f)
		if last := outcomes[len(outcomes)-1].Reading; last.HI != nil && last.OnsetHours != nil {
			latenciesMS = append(latenciesMS, last.LatencyMS)
		}
		for _, b := range bearings {
			b.Forecaster.Prepare()
		}
		return nil
	}, cfg.Bearings...)
	var heard, block acquire.Block
	seconds := int64(snapshot / time.Second)
	for second := int64(0); second < mostRehearsed*seconds && len(latenciesMS) < timedSnapshots &&
		ctx.Err() == nil; second++ {
		rig.Second(&heard, second)
		block.Reset(len(format.Channels), heard.Frames())
		for c, samples := range block.Samples {
			from := c % simrig.Channels
			if slices.Contains(format.Tachos, format.Channels[c]) {
				from = simrig.TachoChannel - 1
			}
			copy(samples, heard.Samples[from])
		}
		if (second+1)%seconds == 0 && latenciesMS != nil {
			time.Sleep(rest)
		}
		block.Arrived = time.Now()
		_ = extractor.Add(&block) // it has only the errors of the function above
	}
	return latenciesMS
}
