package monitor

import (
	"slices"
	"testing"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/internal/testkit"
)

// BenchmarkLatency reports the time from a 50 s snapshot's last block to its reading, on a worn bearing.
func BenchmarkLatency(b *testing.B) {
	plain := Settings{Bearing: slewingRig.Bearing}
	b.Run("no geometry", func(b *testing.B) { benchmarkLatency(b, simrig.Opts{}, plain) })
	b.Run("steady", func(b *testing.B) { benchmarkLatency(b, simrig.Opts{}, slewingRig) })
	b.Run("crane", func(b *testing.B) { benchmarkLatency(b, simrig.Opts{Duty: simrig.Crane}, slewingRig) })
}

func benchmarkLatency(b *testing.B, opts simrig.Opts, settings Settings) {
	const learned, seconds, blockFrames = 300, 50, 200
	opts.Life, opts.Snapshot = 72*time.Hour, seconds*time.Second
	rig, bearing := simrig.New(opts), NewBearing(Identity{}, settings, defaultBundle(b))
	extractor := NewExtractor(rig.Format(), func(f *Features) error {
		bearing.Assess(f)
		return nil
	}, settings)
	extractor.NearEnd = bearing.Forecaster.Warm
	var block acquire.Block
	piece := acquire.Block{Samples: make([][]float64, simrig.Channels), Checks: make([]acquire.Check, simrig.Channels)}
	play := func(from int64) (latency time.Duration) {
		for second := range int64(seconds) {
			rig.Second(&block, from+second)
			bearing.Forecaster.Prepare()
			for from := 0; from < simrig.RateHz; from += blockFrames {
				for c := range piece.Samples {
					piece.Samples[c] = block.Samples[c][from:][:blockFrames]
				}
				start := time.Now()
				testkit.Check(b, extractor.Add(&piece))
				latency = time.Since(start)
			}
		}
		return latency
	}
	for i := range int64(learned) {
		play(i * seconds)
	}
	bearing.State.Health.HI.OnsetReached = true
	var latencies []time.Duration
	for at := int64(0.7 * opts.Life.Seconds()); b.Loop(); at += seconds {
		latencies = append(latencies, play(at))
	}
	slices.Sort(latencies)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*latencies[len(latencies)/2].Seconds(), "median-ms")
	b.ReportMetric(1000*latencies[len(latencies)*9/10].Seconds(), "p90-ms")
}
