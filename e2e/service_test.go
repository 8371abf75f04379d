package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

// faultyLife is an emulated life with two bearings, and one of each fault.
const faultyLife = `mqtt.broker = %q
sensors = { gain = 0.2, settle = "10s" }
bearing = [{ name = "slewing", channels = [1, 2] }, { name = "pinion", channels = [3] }]
channel = [{ number = 3, bias_channel = 4 }]
[source]
kind = "ads131m04"
emulated = true
simulated = { life = "15m", speedup = inf }
emulator.fault = [
	{ kind = "corrupt", at = "280s", for = "30s", amount = 0.002 },
	{ kind = "reset", at = "320s" },
	{ kind = "stall", at = "330.2s", for = "200ms" },
	{ kind = "unplug", at = "340.3s", for = "30s", channel = 3 },
	{ kind = "dead", at = "400s", for = "30s" },
	{ kind = "unplug", at = "460s", channel = 1 },
]`

// inJournal runs a command as systemd would, with a real journald in a private namespace.
const inJournal = `set -e
mount -t tmpfs none /run; mount -t tmpfs none /var/log; mkdir /run/systemd
echo 0123456789abcdef0123456789abcdef >/run/id; mount --bind /run/id /etc/machine-id
/lib/systemd/systemd-journald 2>/dev/null &
until journalctl --sync 2>/dev/null; do sleep 0.1; done
systemd-cat sh -c 'JOURNAL_STREAM=$(stat -L -c %d:%i /proc/$$/fd/2) exec "$@"' sh "$@"
journalctl --sync; journalctl -t edged -p warning -o json`

func TestAFaultyLifeOnTheBrokerAndInTheJournal(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start(t)
	sub := b.subscribe(t)
	run := prepare(t, "unshare", "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child",
		"sh", "-c", inJournal, "sh", binary("edged"), "run", "--config", configWith(t, faultyLife, b.url()))
	run.Env = []string{"PATH=" + os.Getenv("PATH")}
	entries := parseReadings(t, run.start(t).printed(t))

	var story string
	for _, e := range entries {
		story += fmt.Sprintf("<%v>%v\n", e["PRIORITY"], e["MESSAGE"])
		if e["_TRANSPORT"] != "journal" ||
			e["STAGE"] == "critical" && (e["HI"] == nil && e["CONDITION"] == "running" || e["BEARING"] == nil) {
			t.Errorf("not a native entry with its fields: %v", e)
		}
	}
	testkit.WantText(t, story,
		"<4>Frames were corrupted", "Shorten the wires", "<4>The converter lost its settings",
		"<3>pinion: now sensor_fault", "its cable is open", "<3>No samples: ADS131M04: no chip answers",
		"<4>slewing channel 1: now sensor_fault", "The other channels keep watch",
		"<4>slewing: now degrading", "Plan an inspection", "<2>slewing: now critical", "Stop the machine")
	if strings.Count(story, "Frames were corrupted") > 6 || strings.Contains(story, "now healthy") ||
		strings.Contains(story, "now running") {
		t.Errorf("more than what needs action:\n%s", story)
	}

	sub.stdout.waitFor(t, "edged/rig/status offline")
	slewing, pinion := sub.received(t, "edged/rig/slewing/readings"), sub.received(t, "edged/rig/pinion/readings")
	for _, c := range []struct{ got, want string }{
		{valuesOf(slewing, "condition"), "running sensor_fault running stopped"},
		{valuesOf(pinion, "condition"), "running sensor_fault running sensor_fault running stopped"},
		{valuesOf(slewing, "faulty_channels"), "0 2 0 1"},
		{valuesOf(slewing, "adc_resets"), "0 1 0"},
		{valuesOf(slewing[:480], "stage"), "learning healthy"},
		{valuesOf(slewing, "source"), "emulated"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
	stalled := func(r reading) bool { return r["longest_gap_ms"].(float64) >= 200 && r["condition"] == "running" }
	if len(slewing) < 890 || !slices.ContainsFunc(slewing[310:330], stalled) {
		t.Errorf("%d readings, or none tells of the stall", len(slewing))
	}
	testkit.WantText(t, sub.stdout.String(), `"changed":"channel","channel":1,"from":"ok","to":"sensor_fault"`)
}

func TestAnErrorAtStartHasThePriorityOfOne(t *testing.T) {
	stream, err := os.Create(filepath.Join(t.TempDir(), "journal"))
	testkit.Check(t, err)
	defer stream.Close()
	var stat syscall.Stat_t
	testkit.Check(t, syscall.Fstat(int(stream.Fd()), &stat))
	daemon := prepare(t, binary("edged"), "run", "--config", testkit.Root("packaging", "edged.toml"))
	// systemd names the journal's stream this way; see systemd.exec(5).
	daemon.Stderr, daemon.Env = stream, []string{fmt.Sprintf("JOURNAL_STREAM=%d:%d", stat.Dev, stat.Ino)}
	daemon.start(t).fails(t)
	testkit.WantText(t, testkit.ReadFile(t, stream.Name()), "<3>edged: ", "name your converter")
}

// notified starts the daemon with a socket in systemd's place, and returns what that gets.
func notified(t *testing.T, config string) (daemon *process, states *output) {
	path := filepath.Join(t.TempDir(), "n")
	socket, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: path})
	testkit.Check(t, err)
	states = new(output)
	var listening sync.WaitGroup
	listening.Go(func() {
		for state := make([]byte, 4096); ; {
			n, err := socket.Read(state)
			if err != nil {
				return
			}
			fmt.Fprintf(states, "%s\n", state[:n])
		}
	})
	t.Cleanup(func() {
		_ = socket.Close()
		listening.Wait()
	})
	daemon = prepare(t, binary("edged"), "run", "--config", config)
	daemon.Env = []string{"NOTIFY_SOCKET=" + path, "WATCHDOG_USEC=400000"}
	return daemon.start(t), states
}

func TestTheServiceRunsWithNeitherConverterNorBroker(t *testing.T) {
	t.Parallel()
	config := configWith(t, `mqtt.broker = %q
source = { kind = "mcc172", spi = "/dev/spidev99.0" }
bearing = [{ name = "slewing", channels = [1] }]`, newBroker(t).url())
	daemon, states := notified(t, config)
	states.waitFor(t, "READY=1")
	const line = "slewing: learning, sensor_fault, 0.0 running hours; /dev/spidev99.0 does not exist: turn SPI on"
	states.waitFor(t, "STATUS="+line)
	waitForStatus(t, config, "a reading each period", func(s status) bool {
		return s.Bearings[0].Latest["seq"].(float64) >= 3
	})
	testkit.Eventually(t, "the watchdog", func() bool { return strings.Count(states.String(), "WATCHDOG=1") > 10 })
	testkit.WantText(t, edged(t, "status", "--config", config).printed(t),
		"MCC 172, no samples: /dev/spidev99.0")
	testkit.WantText(t, edged(t, "check", "--config", config).fails(t), "ok    daemon",
		"FAIL  ADC        /dev/spidev99.0", "FAIL  broker")
	daemon.stop(t, syscall.SIGTERM)
	states.waitFor(t, "STOPPING=1")
	if log := daemon.stderr.String(); strings.Count(log, "No samples") != 1 || !daemon.ProcessState.Success() {
		t.Errorf("%s after:\n%s", daemon.ProcessState, log)
	}
}

func TestTheStatusLinePutsTheWorstBearingFirst(t *testing.T) {
	t.Parallel()
	daemon, states := notified(t, configWith(t, `sensors.gain = 0.2
bearing = [{ name = "calm", channels = [1] }, { name = "shaken", channels = [2] }]
[source]
kind = "mcp3208"
emulated = true
simulated.speedup = inf
emulator.fault = [{ kind = "shake", at = "90s", channel = 2, amount = 9 }]`))
	states.waitFor(t, "STATUS=shaken: critical, running, 0.0 running hours, HI 0.")
	daemon.stop(t, syscall.SIGTERM)
	testkit.WantText(t, states.String(), "running hours left (80% interval", "RMS. calm: learning")
}

func TestTheUnitsAreValidAndHardened(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"edged-relay.service", "edged.service"} {
		// systemd checks that the command exists, and looks for it only where packages put theirs.
		unit, text := filepath.Join(dir, name), testkit.ReadFile(t, testkit.Root("systemd", name))
		testkit.WriteFile(t, unit, strings.ReplaceAll(text, "=edged r", "="+binary("edged")+" r"))
		verify := launch(t, "systemd-analyze", "verify", "--man=no", unit).succeeds(t)
		if verify.stdout.String()+verify.stderr.String() != "" {
			t.Errorf("%s%s", &verify.stdout, &verify.stderr)
		}
		// The threshold is in tenths.
		launch(t, "systemd-analyze", "security", "--offline=true", "--threshold=25", unit).succeeds(t)
	}
}
