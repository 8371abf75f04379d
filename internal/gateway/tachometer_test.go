package gateway

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"edged/health"
)

func TestSpeedPayloads(t *testing.T) {
	for payload, want := range map[string]float64{
		"29.8": 29.8, " -30\r\n": 30, `"12"`: 12, "0": 0, `{"RPM": 7, "unit": "rpm"}`: 7, `{"rpm": "1e1"}`: 10,
		"": -1, "null": -1, "29,8": -1, "NaN": -1, "1e999": -1, `{"speed": 3}`: -1, `{"rpm": null}`: -1, `{"rpm": "x"}`: -1, "[1]": -1,
	} {
		if got, ok := parseRPM([]byte(payload)); ok != (want >= 0) || ok && got != want {
			t.Errorf("%q gives %g, %t", payload, got, ok)
		}
	}
}

func TestASpeedStandsUntilItIsStale(t *testing.T) {
	speeds, now := tachometer{log: slog.New(slog.DiscardHandler), standsFor: time.Minute, topics: map[string][]report{}}, time.Now()
	for i := range 3 * mostReports {
		rpm := 30
		if i%50 == 0 {
			rpm = 900
		}
		speeds.hear("a", fmt.Append(nil, rpm), now)
	}
	want := func(after time.Duration, want *health.RPM) {
		t.Helper()
		if got := speeds.take(now.Add(after))["a"]; fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("after %s: %v, want %v", after, got, want)
		}
	}
	want(0, &health.RPM{Low: 30, High: 30})
	speeds.hear("a", []byte("20"), now)
	want(time.Second, &health.RPM{Low: 20, High: 30})
	want(time.Minute, &health.RPM{Low: 20, High: 20})
	want(2*time.Minute, nil)
}
