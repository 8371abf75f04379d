package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

// card is a small file system for the state folder, in a mount namespace of its own.
type card struct {
	*testing.T
	holder *process
	config string
}

func newCard(t *testing.T, config string) card {
	state := stateOf(config)
	testkit.Check(t, os.Mkdir(state, 0o755))
	holder := prepare(t, "unshare", "--map-root-user", "--mount", "sh", "-c",
		`mount -t tmpfs -o size=60m none "$0" && echo mounted && exec sleep infinity`, state)
	holder.Env = os.Environ()
	holder.start(t).stdout.waitFor(t, "mounted")
	return card{t, holder, config}
}

func (c card) start(command ...string) *process {
	inside := []string{"--user", "--mount", "--preserve-credentials", "--target", fmt.Sprint(c.holder.Process.Pid)}
	p := prepare(c.T, "nsenter", append(inside, command...)...)
	p.Env = os.Environ()
	return p.start(c.T)
}

// sh runs a script in the state folder's parent.
func (c card) sh(script string) string {
	c.Helper()
	return c.start("sh", "-c", `cd "$0" && `+script, filepath.Dir(c.config),
		binary("edged")).printed(c.T)
}

func TestMonitoringOutlastsAFullOrReadOnlyDisk(t *testing.T) {
	t.Parallel()
	const fill, topic = "cat /dev/zero >state/filler || true", "edged/rig/radial/readings"
	b := newBroker(t).start(t)
	sub, c := b.subscribe(t), newCard(t, writeConfig(t, b.url(), "1000h", "60"))
	// The daemon must not fill the card itself, however long the test takes.
	edit(t, c.config, "gateway =", "disk_budget_mb = 20\ngateway =")
	run := func() *process { return c.start(binary("edged"), "run", "--config", c.config) }
	goesOn := func() {
		t.Helper()
		from := len(sub.received(t, topic))
		testkit.Eventually(t, "more readings", func() bool { return len(sub.received(t, topic)) > from+30 })
	}
	daemon := run()
	goesOn()
	c.sh(fill)
	daemon.stderr.waitFor(t, "cannot be written: database or disk is full")
	goesOn()
	testkit.WantText(t, c.sh(`"$1" status --config edged.toml`), "Store    not being written")
	testkit.WantText(t, c.sh(`"$1" reset radial --failed --config edged.toml 2>&1 || true`), "the daemon answers")
	testkit.WantText(t, c.sh(`"$1" capture radial --config edged.toml 2>&1 || true`), "is nearly full")
	daemon.stderr.waitFor(t, "radial: a requested waveform was not kept")
	c.sh("rm state/filler")
	daemon.stderr.waitFor(t, "is being written again")
	goesOn()
	c.sh(`test -s "$("$1" capture radial --config edged.toml)"`)

	// A start on such a disk: first after a kill, and then after a clean exit.
	for _, spell := range []struct {
		signal     syscall.Signal
		harm, mend string
	}{
		{syscall.SIGKILL, "mount -o remount,ro state", "mount -o remount,rw state"},
		{syscall.SIGTERM, "mount -o remount,ro state", "mount -o remount,rw state"},
		{syscall.SIGTERM, fill, "rm state/filler"},
	} {
		daemon.stop(t, spell.signal)
		c.sh(spell.harm)
		daemon = run()
		daemon.stderr.waitFor(t, "cannot be written")
		goesOn()
		c.sh(spell.mend)
		daemon.stderr.waitFor(t, "is being written again")
		testkit.Eventually(t, "the socket", func() bool {
			return strings.Contains(c.sh(`"$1" status --config edged.toml || true`), "radial")
		})
	}
	goesOn()
	daemon.stop(t, syscall.SIGTERM)
	got := withoutRepeats(t, sub.received(t, topic))
	i := slices.IndexFunc(got, func(r reading) bool {
		return r["running_hours"].(float64)*3600 < r["seq"].(float64)-0.01
	})
	if i >= 0 || got[len(got)-1]["seq"] != float64(len(got)) {
		t.Errorf("%d readings up to %v, and number %d has lost its age", len(got), got[len(got)-1]["seq"], i)
	}
	if streams := strings.Fields(valuesOf(got, "stream")); len(streams) != 5 {
		t.Errorf("want a new stream for each of the four spells: %v", streams)
	}
	testkit.WantText(t, c.sh(`"$1" export all.db --config edged.toml`), "radial: ")
}

func TestADamagedStoreIsSetAsideAndTheBaselineComesBack(t *testing.T) {
	t.Parallel()
	original := startFed(t, fedConfig(t, ""))
	before := original.feedUntil(reading{"stage": "healthy"})
	original.stop(t, syscall.SIGTERM)
	for name, damage := range map[string]func(whole string) string{
		"its header":  func(whole string) string { return strings.Repeat("junk", 100) + whole[400:] },
		"its half":    func(whole string) string { return whole[:len(whole)/2] },
		"every byte":  func(string) string { return "" },
		"many a page": func(whole string) string { return whole[:3000] + strings.Repeat("\xff", len(whole)-3000) },
	} {
		t.Run(name, func(t *testing.T) {
			config := fedConfig(t, "")
			state := stateOf(config)
			testkit.Check(t, os.CopyFS(state, os.DirFS(stateOf(original.config))))
			damaged := damage(testkit.ReadFile(t, filepath.Join(state, "edged.db")))
			testkit.WriteFile(t, filepath.Join(state, "edged.db"), damaged)

			daemon := startFed(t, config)
			daemon.second = original.second
			after := daemon.feed(1).Bearings[0].Latest
			testkit.WantText(t, daemon.stderr.String(), "come back from the spare copy", "healthy at 0.1 running hours")
			if after["stage"] != "healthy" || after["stream"] == before["stream"] ||
				after["hi_threshold"] != before["hi_threshold"] {
				t.Errorf("from %v\nto %v", before, after)
			}
			if testkit.ReadFile(t, filepath.Join(state, "damaged-1", "edged.db")) != damaged {
				t.Error("the damaged file was changed")
			}
		})
	}
}

func TestBackupAndRestoreMoveAGateway(t *testing.T) {
	t.Parallel()
	b, file := newBroker(t), filepath.Join(t.TempDir(), "rig.backup")
	old := startFed(t, fedConfig(t, b.url()))
	before := old.feedUntil(reading{"stage": "healthy"})
	testkit.WantText(t, old.says("backup", file), "radial: ", "copy them too")
	old.isRefused("already exists", "backup", file)
	old.isRefused("stop it first", "restore", file)

	// The new card has already run for a moment.
	fresh := startFed(t, fedConfig(t, b.url()))
	fresh.feed(3)
	fresh.stop(t, syscall.SIGTERM)
	cut := filepath.Join(t.TempDir(), "cut")
	testkit.WriteFile(t, cut, testkit.ReadFile(t, file)[:100_000])
	fresh.isRefused("damaged", "restore", cut)
	fresh.isRefused("is not a file from", "restore", fresh.config)
	testkit.WantText(t, fresh.says("restore", file), "replaced-1", "Restored")

	fresh.second = old.second
	fresh.restart()
	s := fresh.feed(1)
	testkit.WantText(t, fresh.stderr.String(), "radial: resuming after")
	after := s.Bearings[0].Latest
	if after["stream"] == before["stream"] || after["hi_threshold"] != before["hi_threshold"] ||
		float64(s.Backlog) <= 2*before["seq"].(float64) {
		t.Errorf("want a new stream and the old backlog, and got %d messages and %v", s.Backlog, after)
	}
}

func TestAChangedSetupIsCaughtAndCanBeCarriedOver(t *testing.T) {
	t.Parallel()
	config := configWith(t, fedSource+`sensors.gain = 0.2
bearing = [{ name = "a", channels = [1] }]`)
	daemon, first := startFed(t, config), testkit.ReadFile(t, config)
	daemon.feedUntil(reading{"stage": "healthy"})
	daemon.stop(t, syscall.SIGTERM)
	for from, to := range map[string]string{"gain = 0.2": "gain = 0.1", "'1s'": "'2s'", "[1]": "[1, 2]"} {
		testkit.WriteFile(t, config, strings.Replace(first, from, to, 1))
		daemon.isRefused("edged reset a --remounted", "run")
		daemon.isRefused("FAIL  store      a was learned with channels [1] at 2000 Hz", "check")
	}
	testkit.WriteFile(t, config, strings.Replace(first, "[1]", "[1, 2]", 1))
	daemon.says("reset", "--remounted")
	daemon.isRefused("change it back first", "reset", "--undo")
	daemon.restart()
	for _, seconds := range []int{1, 240} {
		if r := daemon.feed(seconds).Bearings[0].Latest; !r.has(reading{"stage": "healthy", "condition": "running"}) {
			t.Errorf("after %d s: %v", seconds, r)
		}
	}
	testkit.WantText(t, daemon.stderr.String(), "a: resuming after")
}
