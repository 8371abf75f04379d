package e2e

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

// edit replaces text in a config.
func edit(t testing.TB, config, from, to string) {
	t.Helper()
	text := testkit.ReadFile(t, config)
	testkit.WantText(t, text, from)
	testkit.WriteFile(t, config, strings.Replace(text, from, to, 1))
}

// inStore runs SQL on the store beside a config.
func inStore(t *testing.T, config, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite3", filepath.Join(filepath.Dir(config), "state", "edged.db"))
	testkit.Check(t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	testkit.Check(t, err)
}

func TestABearingThatLeavesTheConfigWasRenamedOrRemoved(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start(t)
	config := writeConfig(t, b.url(), "6m", "inf")
	tech, state := technician{t, config}, stateOf(config)
	testkit.WantText(t, edged(t, "run", "--config", config).logged(t), "radial: now critical")
	waveforms := kinds(t, state, "radial")

	edit(t, config, `name = "radial"`, `name = "upper"`)
	for _, command := range [][]string{{"run"}, {"check"}, {"ack", "upper", "--why", "seen"}} {
		tech.isRefused(`radial, critical at 0.1 running hours, is no longer in the config. If it was renamed, `+
			`add renamed_from = "radial"`, command...)
	}
	edit(t, config, `name = "upper"`, `name = "upper", renamed_from = "radial"`)
	edit(t, config, `, { name = "axial", channels = [2] }`, ``)
	tech.isRefused(`removed_bearings = ["axial"]`, "run")
	edit(t, config, `gateway =`, "removed_bearings = ['axial']\ngateway =")
	log := edged(t, "run", "--config", config).logged(t)
	testkit.WantText(t, log, "radial is now called upper", "axial is no longer watched",
		"upper: resuming after reading 365, critical")
	exported := tech.says("export", filepath.Join(t.TempDir(), "rig.db"))
	testkit.WantText(t, exported, "upper: 365 readings", "axial: 365 readings")
	if got := kinds(t, state, "upper"); got != waveforms || got == "" {
		t.Errorf("waveforms %q, want %q", got, waveforms)
	}
	retained := b.subscribe(t)
	b.client(t, "mosquitto_pub", "-t", "done", "-m", "yes").succeeds(t)
	retained.stdout.waitFor(t, "done yes")
	text := retained.stdout.String()
	if strings.Count(text, "/latest") != 1 || retained.received(t, "edged/rig/upper/latest")[0]["bearing"] != "upper" {
		t.Errorf("retained:\n%s", text)
	}

	// The keys have done their work, and a bearing that comes back goes on.
	edit(t, config, "removed_bearings = ['axial']", "")
	edit(t, config, `, renamed_from = "radial"`, "")
	tech.says("run")
	edit(t, config, `channels = [1] }`, `channels = [1] }, { name = "axial", channels = [2] }`)
	testkit.WantText(t, edged(t, "run", "--config", config).logged(t),
		"axial: resuming after reading 365")
}

func TestCommandsWorkOnceTheSourceHasEnded(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start(t)
	sub, config := b.subscribe(t), writeConfig(t, b.url(), "6m", "inf")
	daemon, tech := edged(t, "run", "--stay", "--config", config), technician{t, config}
	daemon.stderr.waitFor(t, "The source has ended")
	testkit.WantText(t, tech.says("ack", "radial", "--why", "seen"), "The stage is critical")
	testkit.WantText(t, tech.says("reset", "radial", "--failed"), "The stage is learning")
	testkit.WantText(t, tech.says("status"), "reset as failed")
	testkit.WantText(t, tech.says("capture", "axial"), ".wav")
	sub.stdout.waitFor(t, `"to":"failed"`)
	daemon.stop(t, syscall.SIGTERM)
	if !daemon.ProcessState.Success() {
		t.Errorf("%s\n%s", daemon.ProcessState, &daemon.stderr)
	}
}

func TestADaemonAndACommandThatStartAllAtOnceWaitForEachOther(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, "", "5s", "inf")
	edged(t, "run", "--config", config).succeeds(t)
	// This is how a command holds the state folder.
	folder, err := os.Open(stateOf(config))
	testkit.Check(t, err)
	testkit.Check(t, syscall.Flock(int(folder.Fd()), syscall.LOCK_EX))
	daemon := edged(t, "run", "--stay", "--config", config)
	command := edged(t, "reset", "radial", "--replaced-early", "--config", config)
	daemon.stderr.waitFor(t, "Waiting for it")
	command.stderr.waitFor(t, "Waiting for it")
	testkit.Check(t, folder.Close())
	testkit.WantText(t, command.printed(t), "life 2 begins")
	daemon.stderr.waitFor(t, "The source has ended")
	testkit.WantText(t, technician{t, config}.says("status"), "life 2 begins")
}

func TestAClockThatHasGoneBackIsLogged(t *testing.T) {
	t.Parallel()
	config := configWith(t, fedSource+twoBearings)
	peak := 0.5
	run := func() string {
		peak /= 2 // the same recording would not be read again
		daemon := prepare(t, binary("edged"), "run", "--config", config)
		daemon.Stdin = strings.NewReader(string(tone[float32](6000, 2000, peak)))
		return daemon.start(t).logged(t)
	}
	if log := run() + run(); strings.Contains(log, "The clock") {
		t.Error(log)
	}
	inStore(t, config, `UPDATE history
		SET reading = json_set(reading, '$.time', strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '+630 minutes'))`)
	if log := run(); strings.Count(log, "The clock has gone back by 10h") != 1 {
		t.Error(log)
	}
}
