package speedtopic

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	"edged/motion"
)

func TestSpeedPayloads(t *testing.T) {
	for payload, want := range map[string]float64{
		"29.8": 29.8, " -30\r\n": 30, `"12"`: 12, "0": 0, `{"RPM": 7, "unit": "rpm"}`: 7, `{"rpm": "1e1"}`: 10,
		"": -1, "null": -1, "29,8": -1, "NaN": -1, "1e999": -1, `{"speed": 3}`: -1, `{"rpm": null}`: -1,
		`{"rpm": "x"}`: -1, "[1]": -1,
	} {
		if got, ok := parseRPM([]byte(payload)); ok != (want >= 0) || ok && got != want {
			t.Errorf("%q gives %g, %t", payload, got, ok)
		}
	}
}

func TestASpeedStandsUntilItIsStale(t *testing.T) {
	speeds, now := New(slog.New(slog.DiscardHandler), time.Second), time.Now()
	for range 3 * mostReports {
		speeds.Hear("a", []byte("30"), now)
	}
	if got := speeds.Take(now)["a"]; len(got) > mostReports || got[0].RPM != 30 {
		t.Errorf("%d reports, from %v", len(got), got[0])
	}
	want := func(after time.Duration, want ...motion.Report) {
		t.Helper()
		if got := speeds.Take(now.Add(after))["a"]; !slices.Equal(got, want) {
			t.Errorf("after %s: %v, want %v", after, got, want)
		}
	}
	speeds.Hear("a", []byte("20"), now.Add(time.Second))
	want(4*time.Second, motion.Report{RPM: 30}, motion.Report{At: 0.25, RPM: 20})
	want(7*time.Second, motion.Report{At: -1, RPM: 20})
	want(speedStandsFor + time.Minute)
}
