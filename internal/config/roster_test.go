package config

import (
	"strings"
	"testing"

	"edged/internal/testkit"
)

func TestANameIsOneThingOnly(t *testing.T) {
	const bearings = "source.kind = 'simulated'\nbearing = [{ name = 'a', channels = [1] }, " +
		"{ name = 'b', channels = [2]"
	for text, want := range map[string]string{
		"removed_bearings = ['a']\n" + bearings + " }]": `removed_bearings has "a"`,
		"removed_bearings = ['c']\n" + bearings +
			", renamed_from = 'c' }]": `2: renamed_from = "c": the config has that name`,
		bearings +
			", renamed_from = 'a' }]": `2: renamed_from = "a": the config has that name`,
		bearings + ", renamed_from = '../a' }]": "use 1 to 64 letters",
	} {
		_, err := parse(strings.NewReader(text), ".")
		testkit.WantError(t, err, want)
	}
}
