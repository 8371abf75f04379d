package e2e

import (
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

// link stands between the daemon and a broker on loopback.
type link struct {
	net.Listener
	mu    sync.Mutex // guards conns
	conns []net.Conn
	// swallowing counts the first connections, which carry nothing any more.
	swallowing atomic.Int64
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func newLink(t *testing.T, b *broker) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	l := &link{Listener: listener}
	t.Cleanup(func() {
		_ = listener.Close()
		l.cut()
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := net.Dial("tcp", "127.0.0.1:"+b.port); err != nil {
				_ = near.Close()
			} else {
				go l.carry(near, far)
				go l.carry(far, near)
			}
		}
	}()
	return l
}

func (l *link) carry(from, to net.Conn) {
	l.mu.Lock()
	l.conns = append(l.conns, to)
	number := int64(len(l.conns))
	l.mu.Unlock()
	_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
		if number <= l.swallowing.Load() {
			return len(p), nil
		}
		return to.Write(p)
	}), from)
	if number > l.swallowing.Load() {
		_ = to.Close()
	}
}

func (l *link) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		_ = conn.Close()
	}
}

func (l *link) blackHole() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.swallowing.Store(int64(len(l.conns)))
}

// procValue returns a number from one of a process's files under /proc.
func (p *process) procValue(t testing.TB, file, key string) (value float64) {
	t.Helper()
	_, rest, _ := strings.Cut(testkit.ReadFile(t, fmt.Sprintf("/proc/%d/%s", p.Process.Pid, file)), key+":")
	_, err := fmt.Sscan(rest, &value)
	testkit.Check(t, err)
	return value
}

func (p *process) residentMB(t *testing.T) float64 { return p.procValue(t, "status", "VmRSS") / 1000 }

func TestSoakABacklogOverABadLink(t *testing.T) {
	t.Parallel()
	backlog, b, dir := sized(1500, 51_840), newBroker(t), t.TempDir()
	link := newLink(t, b)
	// The shaking gives an alarm that lies deep in the backlog.
	config := configWith(t, fedSource+`mqtt.broker = "tcp://%s"
bearing = [{ name = "a", channels = [1] }]`, link.Addr())
	daemon := startFed(t, config)
	daemon.feed(backlog / 2)
	daemon.gains[0] = 9
	daemon.feed(9)
	daemon.gains[0] = 1
	daemon.feed(backlog/2 - 9)
	daemon.stop(t, syscall.SIGKILL)

	settings := fmt.Sprintf("persistence true\npersistence_location %s/\n", dir)
	if !*soak { // the long form shows that the pace suits Mosquitto's default queue
		settings += longQueue
	}
	b.configure(settings)
	sub := b.start(t).subscribe(t, "-c", "-i", "dashboard")
	daemon.restart()
	blackHole := func() {
		link.blackHole()
		daemon.stderr.waitFor(t, "no answer in")
	}
	restartBroker := func() {
		b.stop(t, syscall.SIGTERM)
		b.start(t)
	}
	var memory []float64
	for fifth, mishap := range []func(){link.cut, blackHole, restartBroker, link.cut, func() {}} {
		daemon.feed(1)
		waitForStatus(t, config, "the drain", func(s status) bool {
			return s.Connected && s.Backlog < 10+backlog*(4-fifth)/5
		})
		memory = append(memory, daemon.residentMB(t))
		mishap()
	}
	sub.gets(t, "edged/rig/a/readings", reading{"seq": float64(backlog + len(memory))})

	all := sub.received(t, "edged/rig/a/readings")
	once := withoutRepeats(t, all)
	for i, r := range once {
		if r["seq"] != float64(i+1) {
			t.Fatalf("first delivery %d has seq %v", i+1, r["seq"])
		}
	}
	before, _, _ := strings.Cut(sub.stdout.String(), "edged/rig/a/readings")
	testkit.WantText(t, before, "edged/rig/a/latest", `"to":"critical"`)
	testkit.Table(t, "backlog", "Readings, none lost | Duplicates | Resident memory",
		fmt.Sprintf("%d | %d | %.0f to %.0f MB", len(once), len(all)-len(once), slices.Min(memory), slices.Max(memory)))
	if memory[4] > memory[0]+10 {
		t.Error("memory grew")
	}
}

func TestTheOutboxDropsItsOldestReadingsAndKeepsEvents(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	config := writeConfig(t, b.url(), "8m", "inf")
	testkit.WriteFile(t, config, "mqtt.outbox_days = 0.001\n"+testkit.ReadFile(t, config))
	daemon := edged(t, "run", "--stay", "--config", config)
	daemon.stderr.waitFor(t, "axial: now stopped")
	waitForStatus(t, config, "the end", func(s status) bool { return s.Bearings[0].Latest["seq"] == 485.0 })
	daemon.stop(t, syscall.SIGTERM)
	testkit.WantText(t, daemon.stderr.String(), "its oldest readings are dropped unsent")

	sub := b.start(t).subscribe(t)
	edged(t, "run", "--config", config).succeeds(t)
	sub.stdout.waitFor(t, "edged/rig/status offline")
	if got := sub.received(t, "edged/rig/radial/readings"); len(got) != 86 || got[85]["seq"] != 485.0 {
		t.Errorf("%d readings, want the last 86 seconds' worth", len(got))
	}
	testkit.WantText(t, valuesOf(sub.received(t, "edged/rig/radial/events"), "to"), "healthy degrading")
}

func TestTwoGatewaysOnOneHostNameKeepApart(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start(t)
	sub, names := b.subscribe(t), map[any]bool{}
	var daemons []*process
	for range 2 {
		config := writeConfig(t, b.url(), "24h", "20")
		testkit.WriteFile(t, config, strings.Replace(testkit.ReadFile(t, config), "gateway = 'rig'", "", 1))
		daemons = append(daemons, edged(t, "run", "--config", config))
		name := technician{t, config}.sees(nil)["gateway"]
		names[name] = true
		testkit.Eventually(t, "its readings", func() bool {
			return len(sub.received(t, fmt.Sprintf("edged/%s/axial/readings", name))) > 20
		})
	}
	log := daemons[0].stderr.String() + daemons[1].stderr.String()
	if len(names) != 2 || strings.Contains(log, "broke off") {
		t.Errorf("names %v:\n%s", names, log)
	}
}
