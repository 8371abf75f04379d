package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/internal/testkit"
)

var simulatedTacho = []string{"--tacho-channel", "3", "--tacho-pulses-per-turn", fmt.Sprint(simrig.TachoPulses)}

// craneRecording is some minutes of the simulated crane, with its pulses on the third track.
type craneRecording struct {
	path  string
	rig   *simrig.Rig
	start time.Duration
	// turningSeconds is the truth.
	turningSeconds float64
}

func recordCrane(t *testing.T, lifeShare, gain float64, length time.Duration) craneRecording {
	const life = 100 * time.Hour
	c := craneRecording{path: filepath.Join(t.TempDir(), "crane.wav"), start: time.Duration(lifeShare * float64(life))}
	c.rig = simrig.New(simrig.Opts{Seed: 1, Life: life, Snapshot: time.Second, Duty: simrig.Crane, Tacho: true})
	channels := make([][]float64, simrig.TachoChannel)
	var block acquire.Block
	for at := c.start; at < c.start+length; at += time.Second {
		c.rig.Second(&block, int64(at/time.Second))
		for i, samples := range block.Samples {
			for _, x := range samples {
				channels[i] = append(channels[i], gain*x)
			}
		}
	}
	writeFloatWAV(t, c.path, simrig.RateHz, channels)
	before, _ := c.rig.Turned(c.start)
	after, _ := c.rig.Turned(c.start + length)
	c.turningSeconds = (after - before).Seconds()
	return c
}

// meanRPM returns the true speed between two moments of the recording.
func (c craneRecording) meanRPM(fromSeconds, toSeconds float64) float64 {
	_, before := c.rig.Turned(c.start + time.Duration(fromSeconds*float64(time.Second)))
	_, after := c.rig.Turned(c.start + time.Duration(toSeconds*float64(time.Second)))
	return 60 * (after - before) / (toSeconds - fromSeconds)
}

func wantNear(t *testing.T, r reading, key string, want, share float64) {
	t.Helper()
	if got, _ := r[key].(float64); math.Abs(got/want-1) > share {
		t.Errorf("%s is %v, want %.4g", key, r[key], want)
	}
}

func TestACranesRecordingIsAnalysedOnItsSlews(t *testing.T) {
	t.Parallel()
	sound, worn := recordCrane(t, 0.1, 1, 4*time.Minute), recordCrane(t, 0.8, 1, 4*time.Minute)
	for source, flags := range map[string][]string{"tachometer": simulatedTacho, "lines": {"--channels", "1,2"}} {
		for fault, crane := range map[any]craneRecording{nil: sound, "outer_race": worn} {
			result := analyzed(t, slices.Concat([]string{crane.path, "--scale", "1"}, simulatedGeometry, flags)...)
			if result["fault"] != fault || result["speed_source"] != source {
				t.Errorf("want %v and the %s: %v", fault, source, result["verdict"])
			}
			wantNear(t, result, "turning_seconds", crane.turningSeconds, 0.1)
			from, to := result["from_seconds"].(float64), result["to_seconds"].(float64)
			wantNear(t, result, "rpm", crane.meanRPM(from, to), 0.02)
			testkit.WantText(t, result["verdict"].(string), "It turned for", source)
			if radial := result["channels"].([]any)[0].(map[string]any); fault == nil {
				wantNear(t, radial, "kurtosis", 3, 0.25) // no brake's shock is in it
			}
		}
	}
}

func TestAQuietCraneIsStillAnalysed(t *testing.T) {
	t.Parallel()
	crane := recordCrane(t, 0.8, 0.01, 3*time.Minute)
	flags := slices.Concat([]string{crane.path, "--scale", "1", "--channels", "1,2"}, simulatedGeometry)
	result := analyzed(t, flags...)
	if result["fault"] != "outer_race" {
		t.Error(result["verdict"])
	}
	wantNear(t, result, "turning_seconds", crane.turningSeconds, 0.1)
}

func TestAnalyzeDoubtsATachometerThatIsDeadOrMiscounted(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct {
		gain   float64
		pulses string
	}{"The tachometer gave no speed": {0.001, "34"}, "check --tacho-pulses-per-turn": {1, "17"}} {
		flags := []string{recordCrane(t, 0.1, c.gain, 2*time.Minute).path, "--scale", "1",
			"--tacho-channel", "3", "--tacho-pulses-per-turn", c.pulses}
		testkit.WantText(t, analyzed(t, append(flags, simulatedGeometry...)...)["verdict"].(string), want)
	}
}

func TestACranesRecordingIsReplayedWithItsConfig(t *testing.T) {
	t.Parallel()
	crane := recordCrane(t, 0.8, 1, 1000*time.Second)
	readings := replay(t, crane.path, "--scale", "1", "--config", testkit.Root("examples", "crane.toml"))
	last := readings[len(readings)-1]
	if last["fault"] != "outer_race" || last["ch3_rms_g"] != nil {
		t.Errorf("it ends with %v", last)
	}
	wantNear(t, last, "running_hours", crane.turningSeconds/3600, 0.1)
	wantNear(t, last, "revolutions", crane.meanRPM(0, 1000)*1000/60, 0.02)
}

const (
	emulatedRig = `sensors = { gain = 0.2, settle = "0s" }
source = { kind = "ads131m04", emulated = true, simulated.speedup = 20 }
[[bearing]]
name = "slewing"
channels = [1, 2]
rpm = 30
`
	rigsTacho = "tacho_channel = 4\ntacho_pulses_per_turn = 34\n"
)

func TestATachometerIsAddedToABearingThatHasRun(t *testing.T) {
	t.Parallel()
	config := configWith(t, emulatedRig)
	daemon := edged(t, "run", "--config", config)
	technician{t, config}.sees(reading{"condition": "running"})
	daemon.stop(t, syscall.SIGTERM)

	testkit.WriteFile(t, config, testkit.ReadFile(t, config)+rigsTacho)
	report := edged(t, "check", "--config", config).printed(t)
	testkit.WantText(t, report, "channel 2 has", "the tachometer swings between")

	edged(t, "run", "--config", config)
	waitForStatus(t, config, "the tachometer's speed", func(s status) bool {
		rpm, _ := s.Bearings[0].Latest["rpm"].(float64)
		return math.Abs(rpm-30) < 1 && s.Bearings[0].Latest["condition"] == "running"
	})
	report += edged(t, "status", "--config", config).printed(t)
	if strings.Contains(report, "channel 4 has") || strings.Contains(report, "channel 4 is") {
		t.Errorf("the tachometer is taken for an accelerometer:\n%s", report)
	}
}
