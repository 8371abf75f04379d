package config

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/internal/testkit"
)

func withTacho(channel int) string {
	return fmt.Sprintf("[[bearing]]\nname = 'slewing'\nchannels = [1]\nrpm = 30\n"+
		"tacho_channel = %d\ntacho_pulses_per_turn = 34\n", channel)
}

func parsed(t *testing.T, text string) *Config {
	t.Helper()
	c, err := parse(strings.NewReader(text), t.TempDir())
	testkit.Check(t, err)
	return c
}

// lastChannel reads a source's first frames, and fails if that channel is ever judged.
func lastChannel(t *testing.T, source acquire.Source, frames int) (samples []float64) {
	t.Helper()
	for b := new(acquire.Block); len(samples) < frames; {
		testkit.Check(t, source.Read(t.Context(), b))
		last := len(b.Samples) - 1
		if b.Outage != "" || b.Checks[last] != (acquire.Check{}) || len(b.Samples[last]) != b.Frames() {
			t.Fatalf("outage %q, check %+v, %d of %d frames",
				b.Outage, b.Checks[last], len(b.Samples[last]), b.Frames())
		}
		samples = append(samples, b.Samples[last]...)
	}
	return samples[:frames]
}

func TestTheCraneExampleHasTheRigsTachometer(t *testing.T) {
	c, err := Load(testkit.Root("examples", "crane.toml"))
	testkit.Check(t, err)
	format, m := c.Source.Format(), c.Bearings[0].Mechanics
	testkit.WantText(t, format.Origin, "duty crane")
	if !slices.Equal(format.Tachos, []int{m.TachoChannel}) || m.TachoPulses != simrig.TachoPulses {
		t.Errorf("got %+v and %+v", format, m)
	}
}

func TestTachometerAndDutyErrorsNameTheKey(t *testing.T) {
	const (
		ads     = "source.kind = 'ads131m04'\nsensors.gain = 0.2\n"
		turning = minimal + "rpm = 30\n"
		third   = turning + "tacho_channel = 3\n"
		other   = "[[bearing]]\nname = 'other'\nchannels = [2]\n"
	)
	for _, c := range [][2]string{
		{third, "tacho_pulses_per_turn = 0"},
		{third + "tacho_pulses_per_turn = nan", "tacho_pulses_per_turn = NaN"},
		{third + "tacho_pulses_per_turn = 1002", "501 pulses a second, and sampling at 2000 Hz can count 500"},
		{turning + "tacho_pulses_per_turn = 0.5", "tacho_channel = 0"},
		{minimal + "tacho_channel = 3\ntacho_pulses_per_turn = 34", "rpm = 0"},
		{rigSource + withTacho(2), "the simulated rig's pulses are on channel 3"},
		{ads + withTacho(-1), "tacho_channel = -1"},
		{ads + withTacho(5), "tacho_channel = 5: the source has only channels 1 to 4"},
		{ads + other + withTacho(2), "[[bearing]] 2: tacho_channel = 2: that is an accelerometer of other"},
		{ads + "channel = [{ number = 1, bias_channel = 3 }]\n" + withTacho(3), "the bias_channel of channel 1"},
		{rigSource + "simulated.duty = 'x'\n" + oneBearing, `duty = "x": must be one of ["slews"`},
		{rigSource + "simulated = { duty = 'crane', in_service = true }\n" + oneBearing, "set only one"},
		{rigSource + "simulated.partial_arcs = true\n" + oneBearing, "needs source.simulated.duty"},
	} {
		_, err := parse(strings.NewReader(c[0]), ".")
		testkit.WantError(t, err, c[1])
	}
}

func TestEachEmulatedConverterGivesTheRigsPulses(t *testing.T) {
	const seconds, pulseHz = 2, 17
	for kind, gain := range map[string]float64{"ads131m02": 0.2, "ads131m04": 0.2, "mcp3208": 0.2, "mcc172": 1} {
		t.Run(kind, func(t *testing.T) {
			source := parsed(t, fmt.Sprintf("source = { kind = %q, emulated = true, simulated.speedup = inf }\n"+
				"sensors = { gain = %g, settle = '0s' }\n%s", kind, gain, withTacho(2))).Source
			if f := source.Format(); fmt.Sprint(f.Channels, f.Tachos, len(f.Sensors)) != "[1 2] [2] 1" {
				t.Fatalf("got %+v", f)
			}
			volts := lastChannel(t, source, seconds*simrig.RateHz)
			low, high := slices.Min(volts), slices.Max(volts)
			middle, pulses := (low+high)/2, 0
			for i := 1; i < len(volts); i++ {
				if volts[i-1] < middle && volts[i] >= middle {
					pulses++
				}
			}
			if math.Abs(float64(pulses-seconds*pulseHz)) > 1 || high-low < 0.95 || high-low > 1.4 {
				t.Errorf("%d pulses from %.2f to %.2f V", pulses, low, high)
			}
		})
	}
}

func TestBearingsShareAPipesPulsesThatSitAtItsRail(t *testing.T) {
	const frames = 1000
	path := t.TempDir() + "/samples"
	testkit.WriteFile(t, path, strings.Repeat("\x01\x00\xff\x7f\x02\x00", 5*frames))
	second := strings.NewReplacer("slewing", "other", "[1]", "[3]", "34", "0.5").Replace(withTacho(2))
	source := parsed(t, fmt.Sprintf("state_dir = '.'\n[source]\nkind = 'pipe'\n"+
		"pipe = { path = %q, format = 's16le', channels = 3, full_scale_v = 5.0, live = false }\n%s",
		path, withTacho(2)+second)).Source
	if f := source.Format(); fmt.Sprint(f.Channels, f.Tachos) != "[1 3 2] [2]" {
		t.Fatalf("got %+v", f)
	}
	if lowest := slices.Min(lastChannel(t, source, frames)); lowest < 4.99 {
		t.Errorf("got %g V, want 5", lowest)
	}
}
