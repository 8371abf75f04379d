package e2e

import (
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"edged/internal/testkit"
)

// broker is a Mosquitto with its default settings, which listens on loopback only.
type broker struct {
	port string
	// config, if set, replaces the defaults.
	config string
	*process
}

// ports lie below those that the kernel hands out, so that no other socket takes one
// whose broker has not started yet.
var ports atomic.Int32

// newBroker picks a free port, and does not start the broker yet.
func newBroker(t testing.TB) *broker {
	t.Helper()
	for range 100 {
		port := strconv.Itoa(10_000 + os.Getpid()%100*200 + int(ports.Add(1)))
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			testkit.Check(t, listener.Close())
			return &broker{port: port}
		}
	}
	t.Fatal("no free port")
	return nil
}

func (b *broker) url() string { return "tcp://127.0.0.1:" + b.port }

func (b *broker) start(t testing.TB) *broker {
	t.Helper()
	path, err := exec.LookPath("mosquitto")
	if err != nil {
		path = "/usr/sbin/mosquitto" // not on an ordinary user's PATH
	}
	args := []string{"-p", b.port}
	if b.config != "" {
		args = []string{"-c", filepath.Join(t.TempDir(), "mosquitto.conf")}
		testkit.WriteFile(t, args[1], b.config)
	}
	b.process = launch(t, path, args...)
	b.stderr.waitFor(t, "running")
	return b
}

func (b *broker) client(t *testing.T, program string, args ...string) *process {
	t.Helper()
	return launch(t, program, append([]string{"-h", "127.0.0.1", "-p", b.port, "-q", "1"}, args...)...)
}

// subscriber is mosquitto_sub on every topic.
type subscriber struct{ *process }

func (b *broker) subscribe(t *testing.T, flags ...string) subscriber {
	t.Helper()
	b.client(t, "mosquitto_pub", "-t", "ready", "-m", "yes", "-r").succeeds(t)
	s := subscriber{b.client(t, "mosquitto_sub", append(flags, "-v", "-t", "#")...)}
	s.stdout.waitFor(t, "ready yes")
	return s
}

func (s subscriber) received(t *testing.T, topic string) []reading {
	t.Helper()
	var payloads strings.Builder
	for line := range strings.Lines(s.stdout.String()) {
		if payload, ok := strings.CutPrefix(line, topic+" "); ok && strings.HasSuffix(line, "\n") {
			payloads.WriteString(payload)
		}
	}
	return parseReadings(t, payloads.String())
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
	return b.client(t, "mosquitto_sub", "-t", topic, "-C", "1", "-W", "30",
		"--retained-only").succeeds(t).stdout.String()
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
