package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

var record = flag.String("record", "",
	"write testdata/released with this release's own binaries, as `make fixtures` does")

// releaseBinary returns a program of a release that scripts/build-release has built.
func releaseBinary(release, name string) string {
	return testkit.Root(".cache", "release-"+release, "bin", name)
}

func TestRecordWhatAReleaseStores(t *testing.T) {
	if *record == "" {
		t.Skip("see `make fixtures`")
	}
	old, out := releaseBinary(*record, "edged"), t.TempDir()
	live, away := newPlant(t, old, t.TempDir(), newBroker(t)), 0
	for _, s := range scenes {
		if s.before != nil {
			live.run(t, s.before...)
		}
		daemon := live.start(t, away, s.seq, "--stay")
		stage := (technician{t, live.config}).sees(reading{"seq": float64(s.seq)})["stage"]
		if stage != s.name && s.before == nil {
			t.Fatalf("the %s scene is %s", s.name, stage)
		}
		daemon.stop(t, s.signal)
		away = s.seq
		keep(t, live.state(), filepath.Join(out, s.name))
		if s.name == "critical" {
			live.run(t, "backup", filepath.Join(out, "backup.db"))
			live.run(t, "export", filepath.Join(out, "export.db"), "--failed", "main")
		}
		golden := s.goOn(t, old, filepath.Join(out, s.name))
		testkit.WriteFile(t, filepath.Join(out, s.name+".mqtt"), golden.stdout.String())
	}

	// The baseline's is one snapshot long.
	waveforms, err := filepath.Glob(filepath.Join(live.state(), "waveforms", "main", "*_baseline_*_life1_*.wav"))
	testkit.Check(t, err)
	kept := filepath.Join(out, "waveforms", "main", filepath.Base(waveforms[0]))
	testkit.WriteFile(t, kept, testkit.ReadFile(t, waveforms[0]))
	testkit.WriteFile(t, filepath.Join(out, "waveform.jsonl"), launch(t, old, "replay", kept).printed(t))

	// A bundle with one model is a fifteenth of the size.
	export, bundle := filepath.Join(out, "export.db"), filepath.Join(out, "bundle")
	launch(t, releaseBinary(*record, "train"), "fit", export, "--out", bundle,
		"--predictor-steps", "0", "--ash-steps", "5", "--variants", "8", "--folds", "0").succeeds(t)
	tar(t, "--sort=name", "--owner=0", "--group=0", "-cJf", releasedArchive(*record), "-C", out, ".")
}

// keep copies a store and its spare.
func keep(t testing.TB, from, to string) {
	for _, name := range []string{"edged.db", "edged.db-wal", "spare.db"} {
		if content, err := os.ReadFile(filepath.Join(from, name)); err == nil {
			testkit.WriteFile(t, filepath.Join(to, name), string(content))
		}
	}
}

func releasedArchive(release string) string {
	return testkit.Root("e2e", "testdata", "released", release+".tar.xz")
}

func tar(t testing.TB, args ...string) {
	p := prepare(t, "tar", args...)
	p.Env = os.Environ()
	p.start(t).succeeds(t)
}

// plant is a gateway on the released signal.
type plant struct{ edged, config string }

func newPlant(t testing.TB, edged, dir string, b *broker) plant {
	s := plant{edged, filepath.Join(dir, "edged.toml")}
	testkit.WriteFile(t, s.config, fmt.Sprintf(releasedConfig, b.url()))
	return s
}

func (s plant) state() string { return filepath.Join(filepath.Dir(s.config), "state") }

func (s plant) run(t *testing.T, command ...string) {
	t.Helper()
	launch(t, s.edged, append(command, "--config", s.config)...).succeeds(t)
}

func (s plant) start(t testing.TB, from, to int, flags ...string) *process {
	daemon := prepare(t, s.edged, append([]string{"run", "--config", s.config}, flags...)...)
	daemon.Stdin = bytes.NewReader(releasedSignal(from, to))
	return daemon.start(t)
}

// scene is a moment in one life, with the broker away from the start.
type scene struct {
	name string
	seq  int
	// before is a command that leads up to it, and after one that follows.
	before, after []string
	signal        syscall.Signal
}

var scenes = []scene{
	{name: "learning", seq: 10, signal: syscall.SIGTERM},
	{name: "healthy", seq: 300, signal: syscall.SIGTERM},
	{name: "degrading", seq: 405, signal: syscall.SIGTERM},
	{name: "critical", seq: 455, signal: syscall.SIGTERM},
	// A kill leaves the newest snapshots in SQLite's log.
	{name: "replaced", seq: 458, signal: syscall.SIGKILL,
		before: []string{"reset", "--failed", "--who", "day shift"},
		after:  []string{"reset", "--undo", "--who", "day shift"}},
}

// snapshotsAfter a scene take in both speeds.
const snapshotsAfter = 45

// goOn runs a binary on a copy of a scene's store, with the broker back, and returns what that got.
func (s scene) goOn(t *testing.T, edged, store string) subscriber {
	b := newBroker(t).start(t)
	sub, gateway := b.subscribe(t), newPlant(t, edged, t.TempDir(), b)
	keep(t, store, gateway.state())
	if s.after != nil {
		gateway.run(t, s.after...)
	}
	gateway.start(t, s.seq, s.seq+snapshotsAfter).succeeds(t)
	sub.stdout.waitFor(t, "edged/rig/status offline")
	return sub
}
