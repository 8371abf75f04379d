package e2e

import (
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

// Addresses, as docs/reference/plant.md has them. A bearing's count from its block.
const (
	heartbeat, worstStatus, worstStage                    = 0, 1, 2
	statusAt, stageAt, ackAt, lifeAt, conditionAt, partAt = 0, 1, 2, 3, 4, 5
	floatsAt, unknownWord                                 = 20, 65535
)

var floatKeys = []string{
	"hi", "hi_threshold", "rul_hours", "rul_hours_low", "rul_hours_high", "running_hours",
	"rms_g", "level_ratio", "kurtosis", "ch1_velocity_mm_s", "rpm",
}

// cabinet is a gateway with relays on the emulated board, and mbpoll as its PLC.
type cabinet struct {
	technician
	port          string
	daemon, relay *process
}

func newCabinet(t *testing.T, format string, args ...any) *cabinet {
	c := &cabinet{port: freePort(t)}
	keys := fmt.Sprintf("modbus.listen = '127.0.0.1:%s'\nsensors.gain = 0.2\n", c.port)
	c.technician = technician{t, configWith(t, keys+format, args...)}
	return c
}

func (c *cabinet) startRelays() {
	c.relay = edged(c.T, "relay", "--config", c.config)
	c.relay.stderr.waitFor(c, "wait for the daemon")
}

func (c *cabinet) startDaemon(flags ...string) {
	c.daemon = edged(c.T, append([]string{"run", "--config", c.config}, flags...)...)
	c.daemon.stderr.waitFor(c, "Modbus TCP is served")
}

// levels returns all that a line has had.
func (c *cabinet) levels(pin string) string {
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(c.config), "state", "gpio", pin)) // none if never driven
	return strings.ReplaceAll(string(text), "\n", "")
}

func (c *cabinet) awaitLevels(pin, levels string) {
	c.Helper()
	testkit.Eventually(c, pin+" to go "+levels, func() bool { return strings.HasSuffix(c.levels(pin), levels) })
}

func (c *cabinet) mbpoll(args ...string) (string, error) {
	flags := []string{"-1", "-0", "-o", "10", "-p", c.port, "127.0.0.1"}
	text, err := exec.Command("mbpoll", append(flags, args...)...).CombinedOutput()
	return string(text), err
}

var polled = regexp.MustCompile(`(?m)^\[\d+\]:\s+(\S+)`)

// poll reads values of one of mbpoll's types.
func (c *cabinet) poll(kind string, address, count int) (values []float64) {
	c.Helper()
	text, err := c.mbpoll("-B", "-t", kind, "-r", strconv.Itoa(address), "-c", strconv.Itoa(count))
	for _, match := range polled.FindAllStringSubmatch(text, -1) {
		value, err := strconv.ParseFloat(strings.Replace(match[1], "-nan", "nan", 1), 64)
		testkit.Check(c, err)
		values = append(values, value)
	}
	if err != nil || len(values) != count {
		c.Fatalf("mbpoll: %v\n%s", err, text)
	}
	return values
}

func (c *cabinet) awaitRegister(address int, value float64) {
	c.Helper()
	what := fmt.Sprintf("%v in register %d", value, address)
	testkit.Eventually(c, what, func() bool { return c.poll("3", address, 1)[0] == value })
}

func TestRelaysAndRegistersFollowALife(t *testing.T) {
	t.Parallel()
	c := newCabinet(t, `relay = [{ function = "critical", pin = "trip" }, { function = "degrading", pin = "warn" }]
source = { kind = "mcp3208", emulated = true, simulated = { life = "5m", speedup = 100, fault = "outer_race" } }
bearing = [{ name = "main", channels = [1], %s }]`, rigGeometry)
	c.startRelays()
	c.startDaemon("--stay")
	var stages, parts []float64
	testkit.Eventually(t, "the end of the life", func() bool {
		ended := strings.Contains(c.daemon.stderr.String(), "The source has ended")
		words := c.poll("3", 100, 6)
		stages, parts = append(stages, words[stageAt]), append(parts, words[partAt])
		return ended
	})
	if !slices.IsSorted(stages) || slices.Max(stages) != 3 || slices.Min(parts) != 1 {
		t.Errorf("the stages were %v, and the parts %v", stages, parts)
	}
	t.Log("stages:", slices.Compact(stages))
	c.awaitLevels("trip", "0")
	if trip, warn := c.levels("trip"), c.levels("warn"); trip != "10" || warn != "10" {
		t.Errorf("the lines went %s and %s", trip, warn)
	}
	testkit.WantText(t, c.daemon.stderr.String(), "now degrading", "now critical")

	// The readings have ended, as if the monitor hung.
	c.awaitRegister(worstStatus, 4)
	frozen := c.poll("3", 0, 125)
	words := []float64{4, 3, 0, 1, unknownWord, unknownWord}
	if !slices.Equal(frozen[100:106], words) || slices.Min(frozen[100+floatsAt:]) != unknownWord {
		t.Errorf("the bearing's registers are %v", frozen[100:])
	}

	c.says("reset", "--failed")
	c.awaitLevels("trip", "101")
	c.awaitLevels("warn", "101")
	after := c.poll("4", 0, 125)
	if after[heartbeat] != frozen[heartbeat] || after[worstStage] != 0 || after[100+lifeAt] != 2 {
		t.Errorf("from %v\nto %v", frozen, after)
	}
}

// wantFloatsAsPublished holds a block's floats against the reading of the same age.
func (c *cabinet) wantFloatsAsPublished(sub subscriber) {
	c.Helper()
	floats := c.poll("3:float", 100+floatsAt, len(floatKeys))
	same := func(got float64, want any) bool {
		number, known := want.(float64)
		return known && math.Abs(got-number) <= 1e-5*number+1e-6 || !known && math.IsNaN(got)
	}
	var published reading
	testkit.Eventually(c, fmt.Sprint("the reading of ", floats), func() bool {
		for _, published = range sub.received(c.T, "edged/rig/main/readings") {
			if same(floats[slices.Index(floatKeys, "running_hours")], published["running_hours"]) {
				return true
			}
		}
		return false
	})
	for i, key := range floatKeys {
		if !same(floats[i], published[key]) {
			c.Errorf("%s is %v, and %v was published", key, floats[i], published[key])
		}
	}
}

func TestRelaysAndRegistersThroughRestartsAKillAndAnUnpluggedSensor(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start(t)
	const faults = `[{ kind = "shake", channel = 1, amount = 9 }, { kind = "unplug", channel = 2 }]`
	sub, c := b.subscribe(t), newCabinet(t, `mqtt.broker = %q
bearing = [{ name = "main", channels = [1], critical_above_g = 0.2 }, { name = "spare", channels = [2] }]
channel = [{ number = 2, bias_channel = 4 }]
relay = [
	{ function = "critical", pin = "trip", bearings = ["main"] },
	{ function = "critical", pin = "sound", bearings = ["spare"] },
	{ function = "ok", pin = "ok", bearings = ["main"] },
	{ function = "ok", pin = "cable" },
]
[source]
kind = "mcp3208"
emulated = true
simulated.speedup = 10
emulator.fault = []`, b.url())
	wantLevels := func(want string) {
		t.Helper()
		if got := fmt.Sprintln(c.levels("trip"), c.levels("sound"), c.levels("ok")); got != want+"\n" {
			t.Errorf("the lines went %s, want %s", got, want)
		}
	}
	c.startRelays()
	c.startDaemon()
	c.awaitLevels("ok", "1")
	c.awaitLevels("cable", "1")

	// The faults come with a restart, and so not before the relays have been seen without them.
	c.daemon.stop(t, syscall.SIGTERM)
	edit(t, c.config, "[]", faults)
	c.startDaemon()
	c.awaitLevels("trip", "0")
	c.awaitRegister(200+statusAt, 3)
	c.awaitLevels("cable", "10")
	c.awaitRegister(200+conditionAt, 3)
	if rms := c.poll("3:float", 200+floatsAt, len(floatKeys))[slices.Index(floatKeys, "rms_g")]; !math.IsNaN(rms) {
		t.Errorf("an unplugged sensor has %v g", rms)
	}
	c.wantFloatsAsPublished(sub)
	wantLevels("10 1 01")

	c.daemon.stop(t, syscall.SIGTERM)
	c.startDaemon()
	if stage := c.poll("3", 100+stageAt, 1)[0]; stage != 3 {
		t.Errorf("the stage is %v after a restart", stage)
	}
	c.awaitRegister(100+statusAt, 1)
	wantLevels("10 1 01")

	c.daemon.stop(t, syscall.SIGKILL)
	if text, err := c.mbpoll(); err == nil {
		t.Errorf("a dead daemon answers:\n%s", text)
	}
	c.awaitLevels("ok", "010")
	c.startDaemon()
	c.awaitLevels("ok", "0101")
	wantLevels("10 1 0101")

	c.isRefused("dropped already: main is critical", "check", "--relay", "trip")
	c.isRefused("no [[relay]] table", "check", "--relay", "GPIO4")
	c.isRefused("another `edged relay`", "relay")
	testkit.WantText(t, c.says("check", "--relay", "sound"), "drops for 3s", "spare has a sensor fault")
	c.awaitLevels("sound", "101")

	c.relay.stop(t, syscall.SIGTERM)
	wantLevels("10 101 01010")
	c.daemon.stderr.waitFor(t, "The relays do not follow the verdict")
	testkit.WantText(t, c.says("status"), "Relays   not following the verdict")
	_, _, health := siteIn(t, &c.daemon.stderr).ask(t, http.MethodGet, "health", "")
	testkit.WantText(t, health, "the relays do not follow the verdict")
}

func TestTheModbusServerOnlyReadsAndKeepsItsLimits(t *testing.T) {
	t.Parallel()
	c := newCabinet(t, `source.kind = "simulated"
bearing = [{ name = "main", channels = [1] }]
removed_bearings = ["gone"]
modbus.bearings = ["gone", "main"]`)
	taken, err := net.Listen("tcp", "127.0.0.1:"+c.port)
	testkit.Check(t, err)
	c.daemon = edged(t, "run", "--config", c.config)
	c.daemon.stderr.waitFor(t, "Modbus cannot be served")
	testkit.Check(t, taken.Close())
	c.daemon.stderr.waitFor(t, "Modbus TCP is served")

	c.awaitRegister(200+statusAt, 1)
	if gone := c.poll("4", 100, 100); slices.Min(gone) != unknownWord {
		t.Errorf("a removed bearing has %v", gone)
	}
	if words := c.poll("4", 200, 6); words[stageAt] != 0 || words[ackAt] != 0 || words[partAt] != unknownWord {
		t.Errorf("a new bearing has %v", words)
	}
	first := c.poll("3", heartbeat, 1)[0]
	testkit.Eventually(t, "a heartbeat", func() bool { return c.poll("3", heartbeat, 1)[0] > first })
	for request, exception := range map[string]string{
		"-t 4 -r 201 3": "Illegal function", "-t 4 -r 201 3 3": "Illegal function", "-t 0 -r 1 1": "Illegal function",
		"-t 1 -r 1": "Illegal function", "-t 3 -r 299 -c 2": "Illegal data address",
	} {
		text, _ := c.mbpoll(strings.Fields(request)...)
		testkit.WantText(t, text, exception)
	}

	var last net.Conn
	for range 2 * 16 {
		last, err = net.Dial("tcp", "127.0.0.1:"+c.port)
		testkit.Check(t, err)
		defer last.Close()
	}
	c.daemon.stderr.waitFor(t, "max. number of concurrent connections")
	if text, err := io.ReadAll(last); len(text) > 0 || err != nil {
		t.Errorf("a connection over the limit got %q, %v", text, err)
	}
}
