package waveform

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"edged/health"
	"edged/internal/testkit"
)

// watch runs a schedule on ten-minute snapshots, with a clock that stands still.
type watch struct {
	Moment
	schedule *schedule
	kept     []Capture
	failing  bool
}

const aDay = 144

func newWatch() *watch {
	w := &watch{Moment: Moment{Life: 1, Running: true}}
	w.restart()
	return w
}

func (w *watch) restart() { w.schedule = newSchedule(10*time.Minute, w.Moment, w.kept) }

func (w *watch) want(t *testing.T, readings int, want string) {
	t.Helper()
	var got []string
	for range readings {
		w.Seq++
		due, _ := w.schedule.take(w.Moment)
		for _, c := range due {
			got = append(got, fmt.Sprint(c.Reason, " ", c.Seq))
			if w.failing {
				w.schedule.failed(c)
			} else {
				named, _ := parseName(c.name())
				w.kept = append(w.kept, named)
			}
		}
	}
	if strings.Join(got, ", ") != want {
		t.Fatalf("%q, want %q", got, want)
	}
}

func TestDailiesFollowTheSignalAndNotRestarts(t *testing.T) {
	w := newWatch()
	w.want(t, 20, "")
	w.HasBaseline = true
	w.want(t, 2*aDay, "baseline 21, daily 144, daily 288")
	w.restart()
	w.want(t, 100, "")
	w.Running = false
	w.want(t, 3*aDay, "")
	w.restart()
	w.Running = true
	w.want(t, 20, "daily 841")
	w.Broken = true
	w.want(t, 20, "daily 874")
}

func TestEachBaselineIsTakenOnceAndNeverOfWearByMistake(t *testing.T) {
	w := newWatch()
	relearn := func(want string) {
		t.Helper()
		w.HasBaseline = false
		w.want(t, 1, "")
		w.HasBaseline = true
		w.want(t, 1, want)
		w.restart()
		w.want(t, 1, "")
	}
	relearn("baseline 2")
	w.Stage = health.Degrading
	w.want(t, 1, "stage 4")
	w.MountedAt = time.Hour
	relearn("baseline 6")

	worn := w.Moment
	w.Life, w.Stage, w.MountedAt, w.HasBaseline = 2, health.Learning, 0, false
	w.want(t, 1, "")
	worn.Seq = w.Seq
	w.Moment = worn // the reset is undone
	w.want(t, 1, "")
	w.kept = nil
	w.restart()
	w.want(t, 1, "")

	w.Life, w.Stage, w.MountedAt = 3, health.Learning, 0
	relearn("baseline 12")
	w.kept = nil
	w.restart()
	w.want(t, 2, "baseline 14")
}

func TestAFailingDiskIsTriedHourly(t *testing.T) {
	w := newWatch()
	w.HasBaseline, w.failing = true, true
	w.want(t, 10, "baseline 1, baseline 7")
	w.failing = false
	w.want(t, 100, "baseline 13")
	w.failing = true
	w.want(t, 35, "daily 144")
	w.failing = false
	w.want(t, 100, "daily 150")
}

func TestFlappingAndRequestsAreLimitedAcrossRestarts(t *testing.T) {
	w := newWatch()
	w.Running = false
	for i, want := range []string{"stage 1", "stage 2", "stage 3", "stage 4", "stage 5", "stage 6", "", "", ""} {
		w.Stage = []health.Stage{health.Healthy, health.Degrading}[i%2]
		w.want(t, 1, want)
		w.restart()
	}
	w.Stage = health.Critical
	w.want(t, aDay, "stage 10") // a life's first is always kept
	w.Stage = health.Degrading
	w.want(t, 1, "stage 154")

	for range 12 {
		c, err := w.schedule.request(w.Moment)
		testkit.Check(t, err)
		w.kept = append(w.kept, c)
	}
	w.restart()
	_, err := w.schedule.request(w.Moment)
	testkit.WantError(t, err, "in 240 min")
	w.want(t, 24, "")
	_, err = w.schedule.request(w.Moment)
	testkit.Check(t, err)
}
