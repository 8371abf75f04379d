package config

import (
	"strings"
	"testing"

	"edged/internal/testkit"
)

func TestOnlyTheMCC172TakesAnotherRate(t *testing.T) {
	withSource := func(keys string) (*Config, error) {
		return parse(strings.NewReader("source = {"+keys+"}\nbearing = [{ name = 'b', channels = [1] }]"), ".")
	}
	for keys, wantHz := range map[string]float64{
		`kind = "mcc172"`:                                    2000,
		`kind = "mcc172", spi_hz = 500000`:                   2000,
		`kind = "mcc172", rate_hz = 25600, spi_hz = 3686400`: 25600,
		`kind = "simulated", rate_hz = 2000`:                 2000,
	} {
		c, err := withSource(keys)
		testkit.Check(t, err)
		if f := c.Source.Format(); f.RateHz != wantHz || f.SnapshotFrames != 50*int(wantHz) {
			t.Errorf("%s: %g Hz, in snapshots of %d", keys, f.RateHz, f.SnapshotFrames)
		}
	}
	for keys, want := range map[string]string{
		`kind = "mcc172", rate_hz = 51200`:                   "must be one of [2000 5120 6400 10240 12800 25600]",
		`kind = "mcc172", rate_hz = 12000`:                   "must be one of",
		`kind = "mcc172", rate_hz = 0`:                       "must be one of",
		`kind = "mcc172", rate_hz = 25600, spi_hz = 3000000`: "must be at least 3686400",
		`kind = "ads131m04", rate_hz = 12800`:                `only kind = "mcc172"`,
		`kind = "simulated", rate_hz = 12800`:                `only kind = "mcc172"`,
		`kind = "pipe", rate_hz = 48000`:                     "source.pipe.rate_hz",
	} {
		_, err := withSource(keys)
		testkit.WantError(t, err, want)
	}
}
