package monitor

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"

	"edged/acquire"
	"edged/diagnosis"
	"edged/health"
	"edged/internal/testkit"
)

// These tests judge the verdict on another simulator's slewing bearings. See `make scenarios`.

var (
	generator = flag.String("generator", "", "the command that makes the scenarios' signals")
	seeds     = flag.String("seeds", "101", "the seeds of their machines, with commas")
)

// truth is what the generator says of a scenario.
type truth struct {
	Race   string `json:"race"`
	Phases []struct {
		Hours        float64 `json:"hours"`
		RunningHours float64 `json:"running_hours"`
	} `json:"phases_end_at"`
}

// watched is one way of watching a scenario.
type watched struct {
	*Bearing
	truth
	snapshot time.Duration
	readings []Reading
	events   []Event
	// motions holds the tachometer's view of each snapshot, which is the truth.
	motions []Motion
}

// add takes a snapshot, and keeps the motion of the bearing with a name.
func (w *watched) add(f *Features, name string) {
	out := w.Assess(f)
	w.readings, w.events = append(w.readings, out.Reading), append(w.events, out.Events...)
	w.motions = append(w.motions, Motion{Summary: f.Motions[name].Summary})
}

func (w *watched) hours(seq int64) float64 { return float64(seq) * w.snapshot.Hours() }

// first returns the hour of the first event that went to something, or +Inf.
func (w *watched) first(changed, to string) float64 {
	for _, e := range w.events {
		if e.Changed == changed && e.To == to {
			return w.hours(e.Seq)
		}
	}
	return math.Inf(1)
}

func (w *watched) last() Reading { return w.readings[len(w.readings)-1] }

func (w *watched) clone(t *testing.T) watched {
	c := watched{NewBearing(Identity{}, w.Settings, nil), w.truth, w.snapshot, slices.Clone(w.readings),
		slices.Clone(w.events), nil}
	state, err := json.Marshal(w.State)
	testkit.Check(t, errors.Join(err, json.Unmarshal(state, &c.State)))
	return c
}

func generate(t *testing.T, scenario, seed string, flags ...string) *exec.Cmd {
	words := slices.Concat(strings.Fields(*generator), []string{scenario, "--seed", seed}, flags)
	return exec.CommandContext(t.Context(), words[0], words[1:]...)
}

func settingsOf(t *testing.T, scenario, seed string) Settings {
	text, err := generate(t, scenario, seed, "--tacho", "--config").Output()
	testkit.Check(t, err)
	var config struct {
		Bearing []struct {
			diagnosis.Mechanics
			StoppedBelowG float64 `toml:"stopped_below_g"`
		}
	}
	testkit.Check(t, toml.Unmarshal(text, &config))
	b := config.Bearing[0]
	return Settings{
		Bearing:  acquire.Bearing{Name: "tachometer", Channels: []int{1, 2}},
		Settings: health.Settings{StoppedBelowG: b.StoppedBelowG, WarmUp: time.Hour}, Mechanics: b.Mechanics,
	}
}

// sharedHours of the scenarios with an event are the healthy one's, and are watched only once.
const sharedHours = 30

// watchScenario gives one signal to a bearing without the tachometer, and to one with it if the machine slews.
// shared is nil, or that bearing after the sharedHours once any scenario has been through them.
func watchScenario(
	t *testing.T, scenario, seed string, slews bool, shared *watched, snapshots []time.Duration,
) (all []*watched) {
	settings := settingsOf(t, scenario, seed)
	plain := settings
	plain.Name, plain.Mechanics.TachoChannel, plain.Mechanics.TachoPulses = "lines", 0, 0
	format, bearings := acquire.Format{RateHz: 2000, Channels: []int{1, 2}}, []Settings{plain}
	command := generate(t, scenario, seed)
	if slews {
		format.Channels, format.Tachos, bearings = []int{1, 2, 3}, []int{3}, append(bearings, settings)
		command = generate(t, scenario, seed, "--tacho")
	}
	var extractors []*Extractor
	for _, snapshot := range snapshots {
		var these []*watched
		for _, s := range bearings {
			these = append(these, &watched{Bearing: NewBearing(Identity{}, s, nil), snapshot: snapshot})
		}
		format.SnapshotFrames, all = int(snapshot.Seconds()*format.RateHz), append(all, these...)
		extractors = append(extractors, NewExtractor(format, func(f *Features) error {
			for _, w := range these {
				w.add(f, settings.Name)
				if shared != nil && w.hours(w.last().Seq) == sharedHours {
					*shared = w.clone(t)
				}
			}
			return nil
		}, bearings...))
	}
	skipped := 0
	if shared != nil && shared.Bearing != nil {
		*all[0], skipped = shared.clone(t), sharedHours*3600*int(format.RateHz)
	}
	told := feed(t, command, len(format.Channels), skipped, extractors)
	for _, w := range all {
		testkit.Check(t, json.Unmarshal(told, &w.truth))
	}
	return all
}

// feed returns what the command wrote to standard error.
func feed(t *testing.T, command *exec.Cmd, channels, skippedFrames int, extractors []*Extractor) []byte {
	const frames = 10_000
	var told bytes.Buffer
	command.Stderr = &told
	signal, err := command.StdoutPipe()
	testkit.Check(t, err)
	testkit.Check(t, command.Start())
	_, err = io.CopyN(io.Discard, signal, int64(4*channels*skippedFrames))
	testkit.Check(t, err)
	var block acquire.Block
	block.Reset(channels, frames)
	for data := make([]byte, 4*channels*frames); ; {
		if _, err := io.ReadFull(signal, data); err != nil {
			break
		}
		for c, samples := range block.Samples {
			for i := range samples {
				samples[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*(i*channels+c):])))
			}
		}
		for _, e := range extractors {
			testkit.Check(t, e.Add(&block))
		}
	}
	testkit.Check(t, command.Wait())
	return told.Bytes()
}

// score is one scenario's figures, each with its bounds.
type score struct {
	*testing.T
	*watched
	figures figures
}

func (s *score) want(name string, value, least, most float64) {
	s.figures[name] = append(s.figures[name], value)
	if !(value >= least && value <= most) {
		s.Errorf("%s is %g, want %g to %g", name, value, least, most)
	}
}

func (s *score) quiet() {
	s.want("learned_h", s.first(StageChanged, "healthy"), 0, s.Phases[0].Hours)
	s.want("alarms", float64(s.last().StageCode-1), 0, 0)
}

// unmarked takes a scenario whose event is its second phase.
func (s *score) unmarked() {
	s.quiet()
	before := s.readings[int(s.Phases[0].Hours/s.snapshot.Hours())-1]
	s.want("hi_moved", s.State.Health.HI.Value()-*before.HI, 0, 0.02)
}

func (s *score) atRest() {
	s.unmarked()
	s.want("hours_added", s.last().RunningHours-s.Phases[2].RunningHours, -0.5, 0.5)
}

func (s *score) loose() {
	s.unmarked()
	s.want("fault_after_h", s.first(ConditionChanged, "sensor_fault")-s.Phases[0].Hours, 0, 2)
}

func (s *score) worn() {
	s.want("healthy_h", s.first(StageChanged, "healthy"), math.Inf(1), math.Inf(1))
	s.want("degrading_h", s.first(StageChanged, "degrading"), 0, 1)
	s.want("critical_h", s.first(StageChanged, "critical"), s.Phases[0].Hours, s.Phases[1].Hours)
}

func (s *score) wears() {
	grown := func(hours float64) float64 {
		return (hours - s.Phases[0].Hours) / (s.Phases[1].Hours - s.Phases[0].Hours)
	}
	degrading, critical := grown(s.first(StageChanged, "degrading")), grown(s.first(StageChanged, "critical"))
	s.want("degrading", degrading, 0, 0.6)
	s.want("critical", critical, degrading+0.15, 0.95)
	s.want("named", grown(s.first(FaultChanged, s.Race)), 0, 1)
	if fault := s.last().Fault; fault == nil || *fault != s.Race {
		s.Errorf("it ends without the %s", s.Race)
	}
}

func (s *score) slews() {
	s.want("hours_off", s.last().RunningHours/s.Phases[len(s.Phases)-1].RunningHours-1, -0.1, 0.1)
	var moved, withHI, measured, right, conditions float64
	for i, r := range s.readings {
		m := s.motions[i]
		if r.StageCode > int(health.Learning) && (1-m.RestShare)*s.snapshot.Seconds() >= 10 {
			moved++
			if r.HI != nil {
				withHI++
			}
		}
		if r.RPM != nil && len(m.Speeds) > 0 && m.Speeds[0].RPM > 0 && !m.Varied {
			measured++
			if math.Abs(*r.RPM/m.Speeds[0].RPM-1) <= 0.02 {
				right++
			}
		}
	}
	if moved > 0 {
		s.want("with_hi", withHI/moved, 0.8, 1)
		s.want("speed_right", right/measured, 0.95, 1)
	}
	for _, e := range s.events {
		if e.Changed == ConditionChanged {
			conditions++
		}
	}
	s.want("events_a_day", conditions*24/s.hours(s.last().Seq), 0, 49)
}

func TestScenarios(t *testing.T) {
	if *generator == "" {
		t.Skip("see `make scenarios`")
	}
	long, both := []time.Duration{period}, []time.Duration{period, 5 * time.Second}
	var results scoreboard
	for seed := range strings.SplitSeq(*seeds, ",") {
		shared := new(watched)
		for _, c := range []struct {
			name      string
			judge     func(*score)
			slews     bool
			shared    *watched
			snapshots []time.Duration
		}{
			{"healthy", (*score).quiet, false, shared, long},
			{"neighbour", (*score).unmarked, false, shared, long},
			{"hum", (*score).unmarked, false, shared, long},
			{"rest-beside-neighbour", (*score).atRest, false, shared, long},
			{"loose-sensor", (*score).loose, false, shared, long},
			{"wear", (*score).wears, false, nil, long},
			{"worn", (*score).worn, false, nil, long},
			{"inching", (*score).quiet, true, nil, both},
			{"crane", (*score).quiet, true, nil, both},
			{"slews-wear", (*score).wears, true, nil, long},
			{"crane-wear", (*score).wears, true, nil, long},
			{"seldom-wear", (*score).wears, true, nil, long},
		} {
			t.Run(c.name+"/"+seed, func(t *testing.T) {
				for _, w := range watchScenario(t, c.name, seed, c.slews, c.shared, c.snapshots) {
					s := &score{T: t, watched: w, figures: results.of(c.name, w, c.slews)}
					c.judge(s)
					if c.slews {
						s.slews()
					}
					t.Log(c.name, seed, w.Settings.Name, w.snapshot, s.figures, w.story())
					for i := 0; *whole && i < len(w.events); i++ {
						t.Logf("%.2f h: %s", w.hours(w.events[i].Seq), w.events[i].Reason)
					}
				}
			})
		}
	}
	results.log(t)
}

// story counts each kind of event.
func (w *watched) story() string {
	counts := map[string]int{}
	for _, e := range w.events {
		counts[e.Changed]++
	}
	return fmt.Sprintf("hi=%.3f %v", w.State.Health.HI.Value(), counts)
}
