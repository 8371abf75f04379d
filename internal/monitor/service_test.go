package monitor

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/health"
	"edged/internal/testkit"
)

var (
	whole  = flag.Bool("whole", false, "run the long forms of the figures, which take minutes")
	seed   = flag.Uint64("seed", 1, "seed of the simulated rig")
	months = flag.String("months", "", `the sound months to simulate: "3x2s" is three with 2 s of each period`)
)

const (
	period = 50 * time.Second
	month  = 30 * 24 * time.Hour
)

// sampleRig gives take the features of each 50 s period of a length of time,
// made from its first seconds, with 0.5% of the samples missed.
func sampleRig(
	t testing.TB, opts simrig.Opts, seconds int, length time.Duration, take func(*Features), bearings ...Settings,
) {
	opts.Snapshot = time.Duration(seconds) * time.Second
	rig, rng := simrig.New(opts), rand.New(rand.NewPCG(opts.Seed, 0))
	extractor := NewExtractor(rig.Format(), func(f *Features) error {
		f.Span = period
		take(f)
		return nil
	}, bearings...)
	var second acquire.Block
	piece := acquire.Block{Samples: make([][]float64, simrig.Channels), Checks: make([]acquire.Check, simrig.Channels)}
	for at := time.Duration(0); at < length; at += period {
		for s := range seconds {
			rig.Second(&second, int64(at.Seconds())+int64(s))
			for start := 0; start < second.Frames(); {
				piece.Missed = min(start, 1)
				end := min(start+2+rng.IntN(360), second.Frames())
				if end == second.Frames()-1 {
					end++
				}
				for c := range piece.Samples {
					piece.Samples[c] = second.Samples[c][start+piece.Missed : end]
				}
				testkit.Check(t, extractor.Add(&piece))
				start = end
			}
		}
	}
}

// service is how the rig fared.
type service struct {
	// days has that of each stage that it came to.
	days map[string]float64
	hi   float64
}

func (s service) day(stage health.Stage) string {
	if day, reached := s.days[stage.String()]; reached {
		return fmt.Sprintf("%.1f", day)
	}
	return "never"
}

func (s service) alarmed() bool { return s.days["degrading"]+s.days["critical"] > 0 }

// inService watches the rig with a warm-up, as on a gateway, and without one, as in a replay. From 5 s on,
// snapshots are long enough for the rig's defect frequencies, and the first of the two knows its geometry.
func inService(t *testing.T, opts simrig.Opts, seconds int, length time.Duration) (both [2]service) {
	replayed := Settings{Bearing: acquire.Bearing{Name: "replayed", Channels: []int{1, 2}}}
	live := Settings{Bearing: slewingRig.Bearing, Settings: health.Settings{WarmUp: time.Hour}}
	if seconds >= 5 {
		live.Mechanics = slewingRig.Mechanics
	}
	bearings := []*Bearing{NewBearing(Identity{}, live, nil), NewBearing(Identity{}, replayed, nil)}
	both[0].days, both[1].days = map[string]float64{}, map[string]float64{}
	opts.InService = true
	sampleRig(t, opts, seconds, length, func(f *Features) {
		for i, b := range bearings {
			for _, e := range b.Assess(f).Events {
				if e.Changed == StageChanged {
					both[i].days[e.To] = float64(e.Seq) * period.Hours() / 24
					t.Logf("%s: %s on day %.1f: %s", b.Settings.Name, e.To, both[i].days[e.To], e.Reason)
				}
			}
		}
	}, live, replayed)
	for i, b := range bearings {
		h := &b.State.Health
		both[i].hi = h.HI.Value()
		if both[i].day(health.Healthy) == "never" {
			t.Errorf("%s was never healthy", b.Settings.Name)
		}
		// One second is too short to tell the drive's lines apart.
		if len(h.Baselines[0].Knots) < min(seconds, 2) {
			t.Errorf("%s has learned one speed only", b.Settings.Name)
		}
	}
	return both
}

func wantSound(t *testing.T, seed uint64, seconds int, length time.Duration) [2]service {
	both := inService(t, simrig.Opts{Seed: seed, Life: 10 * month}, seconds, length)
	for _, s := range both {
		if s.alarmed() || s.hi > 0.15 {
			t.Errorf("%+v, want no alarm and no mark on the HI", s)
		}
	}
	return both
}

// The first days hold each kind of change: cold starts, a second speed and fresh grease.
func TestSweepASoundRigInService(t *testing.T) {
	t.Parallel()
	wantSound(t, 1, 2, 3*24*time.Hour)
}

// This one starts at its lower speed, so that its lines later move up.
func TestLinesThatMergeStillTellTheLoad(t *testing.T) {
	t.Parallel()
	wantSound(t, 203, 1, 8*time.Hour)
}

// On this one the load doubles within the first hours, in which a bench test would not wait.
func TestALoadThatVariesIsNoBenchTest(t *testing.T) {
	t.Parallel()
	wantSound(t, 404, 2, 6*time.Hour)
}

func wantFault(t *testing.T, fault simrig.Fault, seconds int, life time.Duration) [2]service {
	both := inService(t, simrig.Opts{Seed: *seed, Life: life, Fault: fault}, seconds, life)
	for _, s := range both {
		degrading, critical := s.days["degrading"], s.days["critical"]
		if degrading < simrig.OnsetShare*life.Hours()/24 || fault == simrig.OuterRace && critical <= degrading {
			t.Errorf("%v, want degrading after the onset, and then critical for a race", s.days)
		}
	}
	return both
}

func TestSweepAFaultInService(t *testing.T) {
	t.Parallel()
	wantFault(t, simrig.OuterRace, 2, 4*24*time.Hour)
}

func TestMonthsWithAFault(t *testing.T) {
	if *months == "" {
		t.Skip("see `make months`")
	}
	const header = "Defect | `degrading` on day | `critical` | Without a warm-up: `degrading` | `critical`"
	testkit.Tabulate(t, "faulty-months", header, []string{"outer_race", "roller"},
		func(t *testing.T, fault string) string {
			var days []string
			for _, s := range wantFault(t, simrig.Fault(fault), 2, month) {
				days = append(days, s.day(health.Degrading), s.day(health.Critical))
			}
			return strings.Join(days, " | ")
		})
}

func TestMonthsOfASoundRig(t *testing.T) {
	if *months == "" {
		t.Skip("see `make months`")
	}
	var rows []string
	next := *seed
	for kind := range strings.FieldsSeq(*months) {
		var count, seconds int
		_, err := fmt.Sscanf(kind, "%dx%ds", &count, &seconds)
		testkit.Check(t, err)
		first, highest := next, 0.0
		var alarms [2]int
		for range count {
			for i, s := range wantSound(t, next, seconds, month) {
				highest = max(highest, s.hi)
				if s.alarmed() {
					alarms[i]++
				}
			}
			next++
		}
		rows = append(rows, fmt.Sprintf("%d s | %d | %d | %d | %d | %.2f",
			seconds, count, first, alarms[0], alarms[1], highest))
	}
	testkit.Table(t, "sound-months",
		"Measured of each 50 s | Months | First seed | False alarms | Without a warm-up | Highest HI", rows...)
}
