package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

// broker is a Mosquitto, which listens on loopback only.
type broker struct {
	port string
	// config is the whole of its settings.
	config string
	*process
}

// freePort returns a TCP port that stays the test's own while nothing listens on it. It lies below
// those that the kernel hands out, and other tests, in any process, see the claim on its UDP twin.
func freePort(t testing.TB) string {
	t.Helper()
	// A child that was forked meanwhile would keep the trial listener open for a moment.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for range 100 {
		port := strconv.Itoa(10_000 + rand.IntN(20_000))
		claim, err := net.ListenPacket("udp", "127.0.0.1:"+port)
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = claim.Close() })
		if trial, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			testkit.Check(t, trial.Close())
			return port
		}
	}
	t.Fatal("no free port")
	return ""
}

// longQueue keeps Mosquitto from dropping messages for a subscriber that a busy machine holds back.
// With 0 for no limit, Mosquitto 2.0.11 hangs up at each message that it refuses.
const longQueue = "max_queued_messages 1000000\n"

// newBroker does not start it yet.
func newBroker(t testing.TB) *broker {
	t.Helper()
	b := &broker{port: freePort(t)}
	b.configure(longQueue)
	return b
}

// configure leaves all else at Mosquitto's defaults.
func (b *broker) configure(settings string) {
	b.config = fmt.Sprintf("listener %s 127.0.0.1\nallow_anonymous true\nuser root\n%s\n", b.port, settings)
}

func (b *broker) url() string { return "tcp://127.0.0.1:" + b.port }

func (b *broker) start(t testing.TB) *broker {
	t.Helper()
	path, err := exec.LookPath("mosquitto")
	if err != nil {
		path = "/usr/sbin/mosquitto" // not on an ordinary user's PATH
	}
	config := filepath.Join(t.TempDir(), "mosquitto.conf")
	testkit.WriteFile(t, config, b.config)
	b.process = launch(t, path, "-c", config)
	b.stderr.waitFor(t, "running")
	return b
}

func (b *broker) client(t *testing.T, program string, args ...string) *process {
	t.Helper()
	return launch(t, program, append([]string{"-h", "127.0.0.1", "-p", b.port, "-q", "1"}, args...)...)
}

// subscriber is mosquitto_sub on every topic.
type subscriber struct {
	*process
	*inbox
}

// inbox has a subscriber's messages, so that each is decoded once however often a test looks.
type inbox struct {
	sortedBytes int
	payloads    map[string][]string
	decoded     map[string][]reading
}

func subscriberOf(p *process) subscriber {
	return subscriber{p, &inbox{payloads: map[string][]string{}, decoded: map[string][]reading{}}}
}

func (b *broker) subscribe(t *testing.T, flags ...string) subscriber {
	t.Helper()
	b.client(t, "mosquitto_pub", "-t", "ready", "-m", "yes", "-r").succeeds(t)
	s := subscriberOf(b.client(t, "mosquitto_sub", append(flags, "-v", "-t", "#")...))
	s.stdout.waitFor(t, "ready yes")
	return s
}

func (s subscriber) received(t *testing.T, topic string) []reading {
	t.Helper()
	fresh := s.stdout.String()[s.sortedBytes:]
	for line := range strings.Lines(fresh[:strings.LastIndex(fresh, "\n")+1]) {
		topic, payload, _ := strings.Cut(line, " ")
		s.payloads[topic] = append(s.payloads[topic], payload)
		s.sortedBytes += len(line)
	}
	s.decoded[topic] = append(s.decoded[topic], parseReadings(t, strings.Join(s.payloads[topic], ""))...)
	delete(s.payloads, topic)
	return slices.Clone(s.decoded[topic])
}

// gets waits for a message with these keys and values, and returns the first. It finds
// states that last too short a time for a poll of the status.
func (s subscriber) gets(t *testing.T, topic string, want reading) reading {
	t.Helper()
	return s.getsAfter(t, 0, topic, want)
}

// getsAfter takes only messages with a higher seq.
func (s subscriber) getsAfter(t *testing.T, seq float64, topic string, want reading) (first reading) {
	t.Helper()
	testkit.Eventually(t, fmt.Sprint(want, " on ", topic), func() bool {
		for _, first = range s.received(t, topic) {
			if first["seq"].(float64) > seq && first.has(want) {
				return true
			}
		}
		return false
	})
	return first
}

// eventsOnce returns the main bearing's events without those that came again, unchanged, as
// they may after a kill.
func (s subscriber) eventsOnce(t *testing.T) (once []reading) {
	t.Helper()
	for _, event := range s.received(t, "edged/rig/main/events") {
		if !slices.ContainsFunc(once, func(earlier reading) bool { return maps.Equal(earlier, event) }) {
			once = append(once, event)
		}
	}
	return once
}

func (b *broker) retained(t *testing.T, topic string) string {
	t.Helper()
	return b.first(t, topic, "--retained-only")
}

// first waits for a message.
func (b *broker) first(t *testing.T, topic string, flags ...string) string {
	t.Helper()
	limit := strconv.Itoa(int(testkit.WaitLimit().Seconds()))
	return b.client(t, "mosquitto_sub", append(flags, "-t", topic, "-C", "1", "-W", limit)...).printed(t)
}

// valuesOf lists the values of a key, leaving out repeats.
func valuesOf(all []reading, key string) string {
	var values []string
	for i, r := range all {
		if i == 0 || r[key] != all[i-1][key] {
			values = append(values, fmt.Sprint(r[key]))
		}
	}
	return strings.Join(values, " ")
}
