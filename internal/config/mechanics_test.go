package config

import (
	"math"
	"strings"
	"testing"

	"edged/internal/testkit"
)

func TestTheExampleIsTheSlewingRig(t *testing.T) {
	c, err := Load(testkit.Root("examples", "simulated.toml"))
	testkit.Check(t, err)
	m := c.Bearings[0].Mechanics
	f := m.At(m.RPM)
	if math.Abs(f.OuterRace-14.7) > 0.01 || f.Mesh != 39 || len(m.DriveHz) != 1 || m.DriveHz[0] != 17 {
		t.Errorf("got %+v", m)
	}
}

func TestMechanicsErrorsNameTheKey(t *testing.T) {
	for text, want := range map[string]string{
		minimal + "rollers = 61":           "[[bearing]] 1: rpm = 0",
		minimal + "rpm = 30\nrollers = 61": "[[bearing]] 1: roller_mm = 0",
		minimal + "roller_diameter = 12":   "roller_diameter",
		rigSource + "simulated.fault = 'x'\n" +
			oneBearing: `source.simulated.fault = "x": must be one of ["outer_race"`,
	} {
		if _, err := parse(strings.NewReader(text), "."); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
