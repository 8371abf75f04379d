package eventlog

import (
	"log/slog"
	"strings"
	"testing"
	"time"
)

func TestOnlyAStepOfTheClockIsLogged(t *testing.T) {
	const snapshot = 50 * time.Second
	for step, want := range map[time.Duration]string{
		-10 * time.Second: "gone back by 10s", -time.Hour: "gone back by 1h0m0s", time.Hour: "jumped ahead by 1h0m0s",
		0: "", -25 * time.Millisecond: "",
	} {
		var log strings.Builder
		c := NewClock(slog.New(slog.NewTextHandler(&log, nil)))
		c.compare(snapshot+step, snapshot)
		if !strings.Contains(log.String(), want) || want == "" && log.Len() > 0 {
			t.Errorf("a step of %s: %s", step, &log)
		}
	}
}
