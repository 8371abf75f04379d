package monitor

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"edged/acquire"
	"edged/health"
)

var toneFormat = acquire.Format{RateHz: 2000, Channels: []int{1}, SnapshotFrames: 4000}

// feeder plays a 17 Hz tone of 1 g peak into an Extractor.
type feeder struct {
	*Extractor
	position int
	features []*Features
}

func newFeeder() *feeder {
	f := new(feeder)
	f.Extractor = NewExtractor(toneFormat, func(features *Features) error {
		f.features = append(f.features, features)
		return nil
	})
	return f
}

func (f *feeder) feed(missed, frames int) {
	var b acquire.Block
	b.Reset(1, frames)
	b.Missed, f.position = missed, f.position+missed
	for i := range frames {
		b.Samples[0][i] = math.Sin(2 * math.Pi * 17 * float64(f.position) / toneFormat.RateHz)
		f.position++
	}
	_ = f.Add(&b) // take never fails
}

func TestSnapshotsDoNotDependOnBlocks(t *testing.T) {
	const total = 12_500
	whole := newFeeder()
	whole.feed(0, total)
	rapid.Check(t, func(t *rapid.T) {
		cut := newFeeder()
		for _, n := range append(rapid.SliceOf(rapid.IntRange(0, 5000)).Draw(t, "cuts"), total) {
			cut.feed(0, min(n, total-cut.position))
		}
		if len(cut.features) != 3 || !reflect.DeepEqual(cut.features, whole.features) {
			t.Fatalf("%d snapshots, or other values", len(cut.features))
		}
	})
	f := whole.features[0]
	if f.Coverage != 1 || f.Span != 2*time.Second || math.Abs(f.Channels[0].RMS-math.Sqrt(0.5)) > 1e-9 {
		t.Errorf("coverage %g, span %s, RMS %g", f.Coverage, f.Span, f.Channels[0].RMS)
	}
}

func TestShortGapsAreBridgedAndCounted(t *testing.T) {
	clean, lossy, rng := newFeeder(), newFeeder(), rand.New(rand.NewPCG(1, 0))
	clean.feed(0, 4000)
	lossy.feed(0, 50)
	for len(lossy.features) == 0 {
		lossy.feed(1+rng.IntN(3), 98)
	}
	got, want := lossy.features[0], clean.features[0]
	const toneBin = 3
	ratio := got.Channels[0].PSD[toneBin] / want.Channels[0].PSD[toneBin]
	if math.Abs(ratio-1) > 0.001 || math.Abs(got.Coverage-0.98) > 0.005 {
		t.Errorf("the tone has %g of its power at a coverage of %g", ratio, got.Coverage)
	}
}

func TestSilenceStillGivesAReadingEachPeriod(t *testing.T) {
	f := newFeeder()
	f.feed(0, 1000)
	f.feed(7000, 0)
	f.feed(0, 4000)
	bearing := NewBearing(Identity{}, Settings{Bearing: acquire.Bearing{Channels: []int{1}}}, nil)
	var conditions []health.Condition
	var last Outcome
	for _, features := range f.features {
		last = bearing.Assess(features)
		conditions = append(conditions, health.Condition(last.Reading.ConditionCode))
	}
	want := []health.Condition{health.SensorFault, health.SensorFault, health.Running}
	if !reflect.DeepEqual(conditions, want) {
		t.Errorf("conditions %v", conditions)
	}
	s := bearing.State
	if s.Age != 2*time.Second || s.Unobserved != 4*time.Second || len(last.Events) != 1 ||
		last.Events[0].From != "sensor_fault" {
		t.Errorf("age %s, unobserved %s, events %v", s.Age, s.Unobserved, last.Events)
	}
}

func TestBlocksDoNotAllocate(t *testing.T) {
	e := NewExtractor(acquire.Format{RateHz: 2000, Channels: []int{1, 2}, SnapshotFrames: 100_000}, nil)
	var b acquire.Block
	b.Reset(2, 2000)
	b.Missed = 2
	_ = e.Add(&b)
	if n := testing.AllocsPerRun(20, func() { _ = e.Add(&b) }); n != 0 {
		t.Errorf("%v allocations for each block", n)
	}
}
