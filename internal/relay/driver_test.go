package relay

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"periph.io/x/conn/v3/gpio"

	"edged/acquire/emulator"
	"edged/health"
	"edged/internal/plant"
	"edged/internal/testkit"
)

// panel is a driver on the emulated board, with a virtual clock.
type panel struct {
	*testing.T
	*driver
	setup  Setup
	dir    string
	stream string
}

func onPanel(t *testing.T, test func(*panel)) {
	synctest.Test(t, func(t *testing.T) {
		p := &panel{T: t, dir: t.TempDir(), stream: "first"}
		p.setup = Setup{Lines: emulator.Outputs(p.dir), Relays: []Relay{
			{Wiring: Wiring{Pin: "A", Function: Critical}},
			{Wiring: Wiring{Pin: "B", Function: Degrading}},
			{Wiring: Wiring{Pin: "C", Function: OK}},
		}}
		p.driver = newDriver(p.setup, slog.New(slog.DiscardHandler))
		defer func() { p.stop() }()
		test(p)
	})
}

func (p *panel) orderFor(bearings ...plant.Bearing) order {
	return p.setup.order("daemon", plant.Verdict{Stream: p.stream, Bearings: bearings})
}

func (p *panel) hears(stage health.Stage, status plant.Status) {
	p.Helper()
	testkit.Check(p, p.take(p.orderFor(plant.Bearing{Name: "main", Stage: stage, Status: status})))
}

func (p *panel) waits(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
	p.expire()
}

// went compares every level that each line has had.
func (p *panel) went(want string) {
	p.Helper()
	var lines []string
	for _, pin := range []string{"A", "B", "C"} {
		levels, _ := os.ReadFile(filepath.Join(p.dir, pin)) // none if it was never driven
		lines = append(lines, strings.ReplaceAll(string(levels), "\n", ""))
	}
	if got := strings.Join(lines, " "); got != want {
		p.Errorf("the lines went %q, want %q", got, want)
	}
}

func TestOnlyTheOKRelayDropsWithoutADaemon(t *testing.T) {
	onPanel(t, func(p *panel) {
		p.hears(health.Degrading, plant.Watching)
		p.waits(lease - time.Second)
		p.went("1 0 1")
		p.waits(time.Second)
		p.went("1 0 10")
		// One that keeps dying before its first reading never brings it back.
		p.hears(health.Degrading, plant.Starting)
		p.went("1 0 10")
		p.hears(health.Degrading, plant.Watching)
		p.hears(health.Degrading, plant.Overdue)
		p.went("1 0 1010")
	})
}

func TestARestartMovesNothingAndAStopDropsOK(t *testing.T) {
	onPanel(t, func(p *panel) {
		last := p.orderFor(plant.Bearing{Stage: health.Degrading, Status: plant.Watching})
		last.Last, last.Lease = true, restartLease
		testkit.Check(p, p.take(last))
		p.waits(restartLease - time.Second)
		p.hears(health.Degrading, plant.Starting)
		testkit.Check(p, p.take(last))
		p.went("1 0 1")
		p.waits(restartLease)
		p.went("1 0 10")
	})
}

func TestANewDriverLeavesTheLinesUntilItKnows(t *testing.T) {
	onPanel(t, func(p *panel) {
		p.waits(lease - time.Second)
		p.went("  ")
		p.waits(time.Second)
		p.went("0 0 0")
		p.hears(health.Learning, plant.Watching)
		p.stop()
		p.went("01 01 010")
	})
}

func TestAStoreThatHasLostAnAlarmDoesNotReleaseIt(t *testing.T) {
	onPanel(t, func(p *panel) {
		p.hears(health.Critical, plant.Watching)
		// The disk fills, and the alarm is released as usual.
		p.stream = "in memory"
		p.hears(health.Critical, plant.Watching)
		p.hears(health.Degrading, plant.Watching)
		p.went("01 0 1")
		// After a restart, the disk has only what came before.
		p.stream = "first"
		p.hears(health.Healthy, plant.Watching)
		p.went("01 0 1")
		testkit.WantText(p, p.states()[1].Cause, "no longer has the alarm")
	})
}

func TestATestDropsARelayAndNeverFreesOne(t *testing.T) {
	onPanel(t, func(p *panel) {
		p.hears(health.Degrading, plant.Watching)
		testkit.WantError(p, p.test("B"), "dropped already: main is degrading")
		testkit.WantError(p, p.test("D"), "no relay is on D")
		testkit.Check(p, p.test("A"))
		testkit.Check(p, p.test("C"))
		p.hears(health.Critical, plant.Watching)
		p.went("10 0 10")
		p.waits(TestTime)
		p.went("10 0 101")
	})
}

func TestTheOptionsOfARelay(t *testing.T) {
	onPanel(t, func(p *panel) {
		p.setup.Relays[0].Bearings = []string{"other"}
		p.setup.Relays[1].ReleaseOnAck = true
		p.setup.Relays[2].ActiveLow = true
		worn := plant.Bearing{Name: "main", Stage: health.Critical, Status: plant.Watching}
		other := plant.Bearing{Name: "other", Stage: health.Healthy, Status: plant.Watching}
		testkit.Check(p, p.take(p.orderFor(worn, other)))
		p.went("1 0 0")
		worn.Acknowledged, other.Status = true, plant.SensorFault
		testkit.Check(p, p.take(p.orderFor(worn, other)))
		p.went("1 01 01")

		p.setup.Relays = p.setup.Relays[1:]
		testkit.Check(p, p.take(p.orderFor(worn, other)))
		p.went("10 01 01")
		testkit.Check(p, p.setup.Lines.Probe("A"))
	})
}

func TestALineInUseIsReportedAndTakenOnceItIsFree(t *testing.T) {
	onPanel(t, func(p *panel) {
		other, err := p.setup.Lines.Drive("A", gpio.Low)
		testkit.Check(p, err)
		p.hears(health.Healthy, plant.Watching)
		testkit.WantError(p, p.states()[0].Err(), "critical relay on A", "in use")
		testkit.Check(p, other.Close())
		p.hears(health.Healthy, plant.Watching)
		testkit.Check(p, p.states()[0].Err())
		p.went("01 1 1")

		testkit.WantError(p, p.take(order{Sender: "trial"}), "follow another edged")
		p.went("01 1 1")
	})
}
