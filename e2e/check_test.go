package e2e

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"edged/internal/testkit"
)

const onAShaker = `mqtt.broker = %q
sensors.gain = 0.2
bearing = [{ name = "slewing", channels = [1, 2] }]
channel = [{ number = 2, mv_per_g = 100, bias_channel = 4 }]
[source]
kind = "ADS131M04"
emulated = true
simulated.speedup = inf
emulator = { tone_hz = 159.2, fault = [%s] }`

func TestCheckPassesAndLeavesNoTrace(t *testing.T) {
	b := newBroker(t).start(t)
	sub, config := b.subscribe(t), configWith(t, onAShaker, b.url(), "")
	report := edged(t, "check", "--config", config).printed(t)
	testkit.WantText(t, report, "ok    config", "ok    library", "ok    models",
		"ms from a last sample to the last bearing's reading", "ok    broker", "ok    ADC", "emulated ADS131M04",
		"2000.0 samples a second, 0 samples missed", "channel 1 has 0.707 g RMS\n",
		"channel 2 has 0.707 g RMS and a bias of 10.0 V")
	_, err := os.Stat(stateOf(config))
	if err == nil || strings.Contains(sub.stdout.String(), "edged/") {
		t.Errorf("it made a state folder, or published:\n%s", &sub.stdout)
	}
}

func TestCheckGivesAHintForEachFailure(t *testing.T) {
	nowhere := newBroker(t).url()
	shaker := func(fault string) []string { return []string{"--config", configWith(t, onAShaker, "", fault)} }
	noModels := configWith(t, "models = 'absent'\n"+onAShaker, "", "")
	for want, flags := range map[string][]string{
		"FAIL  config.*name your converter":              {"--config", testkit.Root("packaging", "edged.toml")},
		"FAIL  library.*--onnxruntime":                   append(shaker(""), "--onnxruntime", "absent"),
		"FAIL  models.*Correct the models key":           {"--config", noModels},
		"FAIL  broker.*that the broker is running":       {"--config", configWith(t, onAShaker, nowhere, "")},
		"FAIL  ADC.*no chip answers.*check its power":    shaker(`{ kind = "dead" }`),
		"FAIL  ADC.*1953 samples a second.*8.192 MHz":    shaker(`{ kind = "clock", amount = 0.9766 }`),
		"FAIL  rate.*samples were missed.*Lighten":       shaker(`{ kind = "preempt", amount = 0.1 }`),
		"FAIL  channel 1.*is silent.*Check the sensor":   shaker(`{ kind = "unplug", channel = 1 }`),
		"FAIL  channel 2.*is shorted.*Check the sensor":  shaker(`{ kind = "short", channel = 2 }`),
		"FAIL  channel 1.*is clipping.*Check the sensor": shaker(`{ kind = "shake", channel = 1, amount = 20 }`),
	} {
		report := edged(t, append([]string{"check"}, flags...)...).fails(t)
		if !regexp.MustCompile(want).MatchString(report) || strings.Count(report, "FAIL") != 1 {
			t.Errorf("want only %q in:\n%s", want, report)
		}
	}
}

func TestCheckTellsOfADaemonThatIsNotConnected(t *testing.T) {
	t.Parallel()
	gone, moved := newBroker(t).url(), newBroker(t).start(t).url()
	config := configWith(t, twoSlowBearings, gone)
	edged(t, "run", "--config", config).stderr.waitFor(t, "is watching")
	edit(t, config, gone, moved)
	testkit.WantText(t, edged(t, "check", "--config", config).printed(t), "warn  broker", "the running daemon has none")
}

func TestCheckProposesThresholds(t *testing.T) {
	config := configWith(t, `source = { kind = "pipe", pipe = { format = "f32le", channels = 2, live = false } }
sensors.settle = "0s"
bearing = [{ name = "slewing", channels = [1] }]`)
	// At 500 mV/g, each volt of peak is 1.41 g RMS. Every level lasts 20 s.
	listen := func(peaks ...float64) *process {
		var data []byte
		for _, peak := range peaks {
			data = append(data, tone[float32](40_000, 2000, peak)...)
		}
		check := prepare(t, binary("edged"), "check", "--levels", "5m", "--config", config)
		check.Stdin = bytes.NewReader(data)
		return check.start(t)
	}
	testkit.WantText(t, listen(0.1, 0.00707, 0.0636).printed(t),
		"0.01 g RMS at rest, and 0.09 to 0.14 turning", "\nstopped_below_g = 0.03\ncritical_above_g = 0.71\n")
	testkit.WantText(t, listen(0.1, 0.08).fails(t), "FAIL  levels", "Both stop and run the machine")
}

func TestCheckFollowsARunningDaemonsLevels(t *testing.T) {
	config := configWith(t, `sensors.gain = 0.2
bearing = [{ name = "slewing", channels = [1] }]
source = { kind = "mcp3208", emulated = true, simulated.speedup = 10, emulator.tone_hz = 100 }`)
	edged(t, "run", "--config", config)
	technician{t, config}.sees(reading{"condition": "running"})
	testkit.WantText(t, edged(t, "check", "--levels", "300ms", "--config", config).fails(t),
		"levels     slewing: 0.71 g RMS", "FAIL  levels")
}
