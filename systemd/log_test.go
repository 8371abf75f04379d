package systemd

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"edged/internal/testkit"
)

func TestRepeatsAreLimitedAndTheLastIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		log := slog.New(handler{out: &out, limiter: new(limiter)})
		cable := log.With(Subject("cable"))
		for range 60 {
			cable.Error("out")
			cable.Info("in")
			log.Log(t.Context(), LevelCritical, "alarm\nforged")
			time.Sleep(59 * time.Second)
		}
		cable.Error("out for good")
		log.Warn("link", Subject("broker"))
		time.Sleep(refill)
		synctest.Wait()

		text := out.String()
		lines := strings.Split(strings.TrimSpace(text), "\n")
		if alarms := strings.Count(text, " CRITICAL alarm forged\n"); alarms != 60 || len(lines) != 60+1+burst+4 {
			t.Errorf("%d alarms in %d lines:\n%s", alarms, len(lines), text)
		}
		testkit.WantText(t, lines[len(lines)-1], "ERROR out for good (This keeps repeating", "28 earlier entries")

		time.Sleep(burst * refill)
		cable.Info("mended")
		if !strings.HasSuffix(out.String(), "info mended\n") {
			t.Error("a subject that has been quiet is still held back")
		}
	})
}
