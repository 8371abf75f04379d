package config

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"edged/acquire"
	"edged/internal/testkit"
)

const (
	rigSource  = "[source]\nkind = \"simulated\"\n"
	oneBearing = "[[bearing]]\nname = \"slewing\"\nchannels = [2, 1]\n"
	minimal    = rigSource + oneBearing
)

func TestDefaults(t *testing.T) {
	c, err := parse(strings.NewReader("\ufeffgateway = \"rig-1\"\r\nmodels = \"mine\"\r\n"+minimal), "/etc/edged")
	testkit.Check(t, err)
	format := c.Source.Format()
	got := fmt.Sprintf("%s %s %d %d %s %v %d %v %v", c.Gateway, c.StateDir, c.OutboxReadings, c.DiskBudgetBytes,
		c.Models, c.Broker.IsSet(), format.SnapshotFrames, format.Kind, c.Bearings)
	want := "rig-1 /var/lib/edged 155520 500000000 /etc/edged/mine false 100000 simulated " +
		"[{{slewing [1 2]} {0.005 0 0 0s}   {0 0 0 0 0 false 0 0 [] 0 0 0 } 0s}]"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheExamplesLoad(t *testing.T) {
	for _, kind := range []string{"simulated", "emulated"} {
		c, err := Load(testkit.Root("examples", kind+".toml"))
		testkit.Check(t, err)
		if got := c.Source.Format().Kind; got != kind {
			t.Errorf("%s.toml is %s", kind, got)
		}
	}
}

func TestEveryLineOfTheShippedConfigWorks(t *testing.T) {
	text := regexp.MustCompile(`(?m)^#(kind = "ads131m04"|[a-jl-z\[])`).ReplaceAllString(testkit.ReadFile(t,
		testkit.Root("packaging", "edged.toml")), "$1")
	c, err := parse(strings.NewReader(text), ".")
	testkit.Check(t, err)
	format := c.Source.Format()
	got := fmt.Sprintf("%s %s %s %.4g",
		c.Broker, format.Describe(), format.Kind, []acquire.Sensor{format.Sensors[1], format.Sensors[2]})
	want := "tcp://localhost:1883 the machine through an ADS131M04 adc [{0.0994 0.0001069} {0.1 0.0001063}]"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestConverterErrorsNameTheKey(t *testing.T) {
	const (
		ads      = "source.kind = 'ads131m04'\nsensors.gain = 0.2\n"
		emulated = ads + "source.emulated = true\n"
		pipe     = "source.kind = 'pipe'\nsource.pipe.channels = 2\n"
	)
	for text, want := range map[string]string{
		"source.kind = 'ads1256'": "one of ads131m02, " +
			"ads131m04, mcc172, mcp3008, mcp3208, pipe or simulated",
		"source.kind = 'mcp3208'":                                              "sensors.gain is missing",
		"source.kind = 'mcc172'\nsensors.gain = 0.2":                           "takes its sensors directly",
		"source.kind = 'mcc172'\nchannel = [{ number = 1, bias_channel = 3 }]": "cannot measure a bias",
		ads + "source.spi = 'spi0'":                                            `source.spi = "spi0"`,
		ads +
			"source.spi_hz = 4": "source.spi_hz = 4: must be from 500000",
		ads + "sensors.mv_per_g = 0.5":                     "channel 1: mv_per_g = 0.5",
		ads + "sensors.settle = '1h'":                      `sensors.settle = "1h"`,
		ads + "channel = [{ number = 2, gain = nan }]":     "channel 2: gain = NaN",
		ads + "channel = [{ number = 3 }]":                 "[[channel]] 1: number = 3",
		ads + "channel = [{ number = 1 }, { number = 1 }]": "[[channel]] 2: number = 1",
		ads +
			"channel = [{ number = 1, bias_channel = 2 }]": "bias_channel = 2: must be a spare one",
		ads +
			"sensors.bias_gain = 0.1\nchannel = [{ number = 1, bias_channel = 3 }]": "an open cable could not be seen",
		ads + "source.emulator.tone_hz = 5":     "needs source.emulated = true",
		emulated + "source.emulator.tone_g = 5": "tone_hz = 0",
		emulated +
			"source.emulator.fault = [{ kind = 'fire' }]": `kind = "fire": must be one of clock, corrupt`,
		emulated + "source.emulator.fault = [{ kind = 'clock' }]":              "amount = 0",
		emulated + "source.emulator.fault = [{ kind = 'stall' }]":              "a stall needs a length",
		emulated + "source.emulator.fault = [{ kind = 'dead', at = '5' }]":     `at = "5"`,
		emulated + "source.emulator.fault = [{ kind = 'short', channel = 4 }]": "channel = 4",
		"source = { kind = 'simulated', emulated = true }":                     "no converter to emulate",
		pipe:                                  "must be one of f32le, s16le, s32le",
		pipe + "source.pipe.format = 's16le'": "full_scale_v is missing",
		pipe + "source.pipe.format = 'f32le'\nsource.pipe.rate_hz = 1000": "rate_hz = 1000",
		pipe + "source.pipe.format = 'f32le'\nsource.emulated = true":     "a pipe has no emulator",
	} {
		_, err := parse(strings.NewReader(text+"\n"+oneBearing), ".")
		testkit.WantError(t, err, want)
	}
}

func TestErrorsNameTheKey(t *testing.T) {
	for text, want := range map[string]string{
		"gatway = \"a\"\n" + minimal:                         `line 1: unknown key "gatway"`,
		minimal + "chanels = [1]\n":                          `line 6: unknown key "bearing.chanels"`,
		minimal + "[mqt]\nbroker = \"x\"\n":                  `unknown key "mqt"`,
		"snapshot = 50\n" + minimal:                          "line 1: bad value for snapshot: it takes no integer",
		"snapshot = 50s\n" + minimal:                         "line 1: bad value for snapshot",
		"snapshot = \"1.5s\"\n" + minimal:                    `snapshot = "1.5s"`,
		"snapshot = \"-50s\"\n" + minimal:                    `snapshot = "-50s"`,
		"gateway = \"a/b\"\n" + minimal:                      `gateway = "a/b"`,
		"gateway = \"replay\"\n" + minimal:                   "kept for `edged replay`",
		"state_dir = \"\"\n" + minimal:                       `state_dir = ""`,
		"mqtt.broker = \"localhost:1883\"\n" + minimal:       "mqtt.broker: expected a URL",
		"mqtt.broker = \"tcp://u:secret@h:0\"\n" + rigSource: "mqtt.broker: its port is not",
		"mqtt.broker = tcp://u:secret@h\n":                   "bad value for mqtt.broker",
		oneBearing:                                           `source.kind = ""`,
		rigSource:                                            "no bearing",
		rigSource + "simulated.speedup = nan\n":              "source.simulated.speedup = NaN",
		rigSource + "simulated.seed = -1\n":                  "bad value for simulated.seed",
		rigSource + "simulated.life = \"3 days\"\n":          `source.simulated.life = "3 days"`,
		minimal + oneBearing:                                 `[[bearing]] 2: name = "slewing"`,
		minimal + "stopped_below_g = 0\n":                    "stopped_below_g = 0",
		rigSource + "[[bearing]]\nname = \"#\"\n":            `name = "#"`,
		rigSource + "[[bearing]]\nname = \"a\"\n":            "channels = []",
		strings.Replace(minimal, "2, 1", "1, 3", 1):          "channels = [1 3]",
		strings.Replace(minimal, "2, 1", "1, 1", 1):          "channels = [1 1]",
		"[source\n":                         "line 1",
		strings.Repeat("#", maxFileBytes+1): "1 MiB",
	} {
		_, err := parse(strings.NewReader(text), ".")
		testkit.WantError(t, err, want)
		if strings.Contains(err.Error(), "secret") {
			t.Errorf("a password is in %q", err)
		}
	}
}

func TestABearingsVerdictKeys(t *testing.T) {
	load := func(source, keys string) (*Config, error) {
		return parse(
			strings.NewReader(
				fmt.Sprintf(
					"mqtt.broker = 'tcp://localhost'\nsource.kind = %q\n[[bearing]]\nname = "+
						"'a'\nchannels = [1]\n%s", source, keys)), ".")
	}
	for given, want := range map[[2]string]time.Duration{
		{"mcc172", ""}: time.Hour, {"mcc172", "warm_up = '0s'"}: 0, {"simulated", ""}: 0,
		{"simulated", "warm_up = '5m'"}: 5 * time.Minute,
	} {
		c, err := load(given[0], given[1])
		testkit.Check(t, err)
		if c.Bearings[0].WarmUp != want {
			t.Errorf("%q warms up for %s", given, c.Bearings[0].WarmUp)
		}
	}
	for keys, want := range map[string]string{
		"expected_life = '2 years'": "give running hours", "expected_life = '-1h'": "must be from 1m",
		"warm_up = '1'": `warm_up = "1"`, "critical_above_g = 0": "must be above stopped_below_g",
		"critical_above_g = nan":  "critical_above_g = NaN",
		"speed_topic = 'plant/#'": "give one topic", `speed_topic = "a\u0000"`: "give one topic",
	} {
		_, err := load("mcc172", keys)
		testkit.WantError(t, err, want)
	}
	_, err := parse(strings.NewReader(
		"source.kind = 'mcc172'\nbearing = [{ name = 'a', channels = [1], speed_topic = 'rpm' }]"), ".")
	testkit.WantError(t, err, "needs mqtt.broker")
}
