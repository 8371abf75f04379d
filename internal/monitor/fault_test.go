package monitor

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/diagnosis"
	"edged/health"
	"edged/internal/recording"
	"edged/internal/testkit"
)

var slewingRig = Settings{
	Bearing: acquire.Bearing{Name: "slewing", Channels: []int{1, 2}},
	Mechanics: diagnosis.Mechanics{
		RPM: 30, Rollers: 61, RollerMM: 12, PitchMM: 234, ContactAngleDeg: 45, GearTeeth: 78, PinionTeeth: 18,
		DriveHz: []float64{17},
	},
}

// diagnosed is what one bearing's life showed.
type diagnosed struct {
	readings []Reading
	// names holds the events that changed the fault, and stages those that changed the stage.
	names, stages []Event
}

func (d diagnosed) String() (text string) {
	for _, e := range slices.Concat(d.stages[min(1, len(d.stages)):], d.names) {
		text += fmt.Sprintf("%s at %.1f h, ", e.To, e.RunningHours)
	}
	return text + fmt.Sprintf("ends at %.1f h", d.readings[len(d.readings)-1].RunningHours)
}

// namesOnly reports whether that part was named, and nothing else ever.
func (d diagnosed) namesOnly(part string) bool { return len(d.names) == 1 && d.names[0].To == part }

func (d diagnosed) namedLate() bool { return d.names[0].StageCode == int(health.Critical) }

func diagnoseSource(t *testing.T, src acquire.Source, settings ...Settings) []diagnosed {
	var bearings []*Bearing
	for _, s := range settings {
		bearings = append(bearings, NewBearing(Identity{}, s, nil))
	}
	lives := make([]diagnosed, len(settings))
	testkit.Check(t, acquire.Stream(t.Context(), src, NewExtractor(src.Format(), func(f *Features) error {
		for i, out := range AssessAll(bearings, f) {
			d := &lives[i]
			d.readings = append(d.readings, out.Reading)
			for _, e := range out.Events {
				switch e.Changed {
				case FaultChanged:
					d.names = append(d.names, e)
				case StageChanged:
					d.stages = append(d.stages, e)
				}
			}
		}
		return nil
	}, settings...).Add))
	return lives
}

func diagnoseRecording(t *testing.T, path string, channels ...int) []diagnosed {
	rec, err := recording.Open(testkit.Data(t, path), recording.Opts{Channels: channels})
	testkit.Check(t, err)
	var settings []Settings
	for _, b := range rec.Bearings() {
		settings = append(settings, Settings{Bearing: b, Mechanics: rec.Mechanics()})
	}
	return diagnoseSource(t, rec, settings...)
}

func TestSweepFigureIMSIsTheOuterRaceOfBearing1(t *testing.T) {
	lives := diagnoseRecording(t, "ims/2nd_test")
	first := lives[0]
	t.Log(first)
	if !first.namesOnly("outer_race") || first.namedLate() || first.names[0].RunningHours < 72 {
		t.Fatal("want the outer race, after three days and before critical")
	}
	critical := first.stages[len(first.stages)-1]
	testkit.WantText(t, critical.To+" "+*critical.Fault+" "+critical.Reason, "critical outer_race ",
		"the likely part is the outer race: impacts repeat at 23")
	for i, neighbour := range lives[1:] {
		if len(neighbour.names) > 0 {
			t.Errorf("bearing %d only hears the first: %s", i+2, neighbour)
		}
	}
}

func TestFigureFaultsOfLivesByThemselves(t *testing.T) {
	if !*whole {
		t.Skip("see `make figures`")
	}
	check := func(name string, d diagnosed) {
		t.Logf("%s: %s", name, d)
		if len(d.names) > 1 || len(d.names) == 1 && d.names[0].Seq < int64(len(d.readings)/2) {
			t.Errorf("%s: want at most one name, in the second half of the life", name)
		}
	}
	for _, path := range nineLives[:8] {
		check(path, diagnoseRecording(t, path)[0])
	}
	for column := 1; column <= 4; column++ {
		check(fmt.Sprint("IMS column ", column), diagnoseRecording(t, "ims/2nd_test", column)[0])
	}
}

func TestSweepFigureSimulatedFaultsAreNamed(t *testing.T) {
	lives, faults := []simrig.Opts{{Life: 2500 * time.Second, Snapshot: 5 * time.Second}},
		[]simrig.Fault{simrig.OuterRace, simrig.InnerRace, simrig.Roller, simrig.Motor}
	if *whole {
		lives, faults = []simrig.Opts{{Life: 8 * time.Hour, Snapshot: period},
			{Life: 40 * time.Hour, Snapshot: period, InService: true}}, simrig.Faults
	}
	for _, opts := range lives {
		for _, opts.Fault = range faults {
			opts.Seed, opts.Speedup = *seed, math.Inf(1)
			rig := simrig.New(opts)
			d := diagnoseSource(t, rig, slewingRig)[0]
			t.Logf("%s: %s", rig.Format().Origin, d)
			switch {
			case opts.Fault == simrig.Motor:
				if len(d.names) > 0 {
					t.Error("the motor must never be named")
				}
			case !d.namesOnly(string(opts.Fault)) ||
				float64(d.names[0].Seq) < simrig.OnsetShare*float64(len(d.readings)):
				t.Errorf("want only %s, after its onset", opts.Fault)
			case d.namedLate() && !opts.InService:
				// In service, a cage's blows can be critical before they are named.
				t.Error("want the name before critical")
			}
		}
	}
}

func TestFigureASoundRigIsNeverNamed(t *testing.T) {
	if !*whole {
		t.Skip("see `make figures`")
	}
	// The alarm is taken as raised, so that only the evidence holds a name back.
	opts, snapshots, detected := simrig.Opts{Seed: *seed, Life: month, Snapshot: period, InService: true}, 0, 0
	rig, b := simrig.New(opts), NewBearing(Identity{}, slewingRig, nil)
	var alarmed diagnosis.State
	extractor := NewExtractor(rig.Format(), func(f *Features) error {
		out := b.Assess(f)
		if lines := out.Spectra.Lines; len(lines) > 0 {
			detections := slewingRig.Mechanics.Detect(b.envelopes(f, nil), 60*lines[0].Hz)
			alarmed.Add(detections, diagnosis.Circumstances{RMS: *out.Reading.RMSG, Alarmed: true})
			snapshots++
			if detections[0].Damaged() {
				detected++
			}
		}
		if out.Reading.Fault != nil || alarmed.Fault != "" {
			return fmt.Errorf("a part is named at %.1f h", out.Reading.RunningHours)
		}
		return nil
	}, slewingRig)
	var block acquire.Block
	for second := range int64(72 * 3600) {
		rig.Second(&block, second)
		testkit.Check(t, extractor.Add(&block))
	}
	t.Logf("%d detections in %d snapshots", detected, snapshots)
	if snapshots < 3000 {
		t.Error("want most of the 48 running hours diagnosed")
	}
}

// wornRig gives take twelve snapshots of a bearing that is worn from the first,
// each with a stall of 0.2 s.
func wornRig(t *testing.T, settings Settings, take func(*Features)) {
	rig := simrig.New(simrig.Opts{Seed: 3, Life: 72 * time.Hour, Snapshot: 20 * time.Second})
	extractor := NewExtractor(rig.Format(), func(f *Features) error {
		take(f)
		return nil
	}, settings)
	var b acquire.Block
	for second := range int64(12 * 20) {
		rig.Second(&b, 55*3600+second)
		if second%20 == 9 {
			b.Missed, b.Samples[0], b.Samples[1] = 400, b.Samples[0][400:], b.Samples[1][400:]
		}
		testkit.Check(t, extractor.Add(&b))
	}
}

func TestDiagnosisResumesAndLeavesTheHIAlone(t *testing.T) {
	with, without := NewBearing(Identity{}, slewingRig, nil),
		NewBearing(Identity{}, Settings{Bearing: slewingRig.Bearing}, nil)
	var last Outcome
	wornRig(t, slewingRig, func(f *Features) {
		stored, err := json.Marshal(with.State)
		testkit.Check(t, err)
		resumed := NewBearing(Identity{}, slewingRig, nil)
		testkit.Check(t, json.Unmarshal(stored, &resumed.State))
		last = with.Assess(f)
		resumed.Assess(f)
		plain := without.Assess(f).Reading
		sameHI := reflect.DeepEqual(with.State.Health.HI, without.State.Health.HI)
		if resumed.State.Diagnosis != with.State.Diagnosis || !sameHI || plain.Fault != nil ||
			plain.Stage != "learning" {
			t.Fatalf("snapshot %d: the states differ", plain.Seq)
		}
	})
	testkit.WantText(t, last.Reading.Summary(), "degrading", "the likely part is the outer race")
	lines := last.Spectra.Lines
	if len(lines) != 7 || lines[3].Part != "outer_race" || math.Abs(lines[3].Hz-14.7) > 0.05 ||
		last.Spectra.Channels[1].Envelopes == nil {
		t.Errorf("want an envelope with its lines, got %v", lines)
	}
}

func TestZoneIsGivenOnlyInScope(t *testing.T) {
	for rpm, want := range map[float64]string{1500: `"D"`, 30: "null"} {
		out := toneOutcome(t, Settings{Mechanics: diagnosis.Mechanics{RPM: rpm, PowerKW: 75, Support: "rigid"}})
		if got, _ := json.Marshal(out.Reading.ISOZone); string(got) != want {
			t.Errorf("13.8 mm/s at %g rpm is in zone %s, want %s", rpm, got, want)
		}
	}
}
