package config

import (
	"path/filepath"
	"strings"
	"testing"

	"edged/internal/testkit"
)

func TestThePlantIsOffUntilItIsSet(t *testing.T) {
	c, err := parse(strings.NewReader(minimal), ".")
	testkit.Check(t, err)
	if p := c.Plant; len(p.Relays.Relays) > 0 || p.Modbus.Listen != "" || len(p.Commands) > 0 {
		t.Errorf("%+v", p)
	}
}

func TestMistakesInThePlantAreNamed(t *testing.T) {
	const hat = "source.kind = 'mcc172'\n"
	for keys, want := range map[string]string{
		`relay = [{ pin = "GPIO17" }]`:                    `[[relay]] 1: function = ""`,
		`relay = [{ function = "ok", pin = "../state" }]`: "a GPIO line's name",
		`relay = [{ function = "ok", pin = "GPIO26" }]`:   "the converter uses",

		`relay = [{ function = "ok", pin = "A", bearings = ["slew"] }]`:            `bearings has "slew"`,
		`relay = [{ function = "ok", pin = "A", release_on_ack = true }]`:          "release_on_ack is not for",
		`relay = [{ function = "ok", pin = "A" }, { function = "ok", pin = "A" }]`: "[[relay]] 2: pin",

		`modbus.listen = ":1502"`:       "IP addresses",
		`modbus.listen = "10.0.0.1:0"`:  "IP addresses",
		`modbus.bearings = ["slewing"]`: "needs modbus.listen",
		`mqtt.commands = ["ack"]`:       "needs mqtt.broker",
		`mqtt.commands = ["reload"]`:    `mqtt.commands has "reload"`,

		`modbus = { listen = "[::1]:502", bearings = ["slewing", "slewing"] }`: "twice",
	} {
		_, err := parse(strings.NewReader(keys+"\n"+hat+oneBearing), ".")
		testkit.WantError(t, err, want)
	}
}

func TestRelaysLoadDespiteAMistakeElsewhere(t *testing.T) {
	path := filepath.Join(t.TempDir(), "edged.toml")
	testkit.WriteFile(t, path, "snapshot = 'long'\nnew_key = 1\n[[relay]]\nfunction = 'ok'\npin = 'GPIO22'\n")
	setup, err := LoadRelays(path)
	testkit.Check(t, err)
	if len(setup.Relays) != 1 || setup.Relays[0].String() != "ok relay on GPIO22" {
		t.Errorf("%+v", setup)
	}
}
