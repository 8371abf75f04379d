package config

import (
	"fmt"
	"strings"
	"testing"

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
	got := fmt.Sprintf("%s %s %s %v %d %v %v", c.Gateway, c.StateDir, c.Models, c.Broker.IsSet(), format.SnapshotFrames, format.Kind, c.Bearings)
	if want := "rig-1 /var/lib/edged /etc/edged/mine false 100000 simulated [{{slewing [1 2]} 0.005}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheExampleLoads(t *testing.T) {
	c, err := Load(testkit.Root("examples", "simulated.toml"))
	testkit.Check(t, err)
	if c.Broker.String() != "tcp://localhost:1883" {
		t.Errorf("broker %s", c.Broker)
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
		"mqtt.broker = \"tcp://u:secret@h:0\"\n" + rigSource: "mqtt.broker: port 0",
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
