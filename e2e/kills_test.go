package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"edged/internal/testkit"
)

var soak = flag.Bool("soak", false, "run the long forms of the Soak tests")

// sized returns the first count, or the second under -soak.
func sized(quick, long int) int {
	if *soak {
		return long
	}
	return quick
}

// interruptedReplay has a replay killed so many times, lets it finish, and compares
// what a subscriber got with an uninterrupted one.
func interruptedReplay(t *testing.T, kills, files int, kill func(replay *process, rng *rand.Rand)) {
	t.Parallel()
	b, rng, state := newBroker(t).start(t), rand.New(rand.NewPCG(1, 0)), t.TempDir()
	sub, plain := b.subscribe(t),
		[]string{"replay", simulatedRecording(t, 1, files), "--rate", "2000", "--period", "50s"}
	want, args := replay(t, plain[1:]...), slices.Concat(plain, []string{"--state", state, "--broker", b.url()})
	printed := 0.0
	for round := range kills + 1 {
		p := prepare(t, binary("edged"), args...)
		if round == kills {
			p.start(t).succeeds(t)
		} else if kill(p, rng); p.Wait() == nil || p.ProcessState.Exited() {
			t.Fatalf("run %d was not killed:\n%s", round+1, &p.stderr)
		}
		// What has been given out must never be worked out again.
		out := p.stdout.String()
		for _, r := range parseReadings(t, out[:strings.LastIndex(out, "\n")+1]) {
			if r["seq"].(float64) <= printed {
				t.Fatalf("run %d repeats reading %v of %v:\n%s", round+1, r["seq"], printed, &p.stderr)
			}
			printed = r["seq"].(float64)
		}
	}
	sub.stdout.waitFor(t, `"to":"stopped"`)
	var got []reading
	testkit.Eventually(t, "the last reading", func() bool {
		got = sub.received(t, "edged/replay/bearing1/readings")
		return slices.ContainsFunc(got, func(r reading) bool { return r["seq"] == float64(len(want)) })
	})
	wantSame(t, withoutRepeats(t, got), want, "stream")
	aside, _ := filepath.Glob(filepath.Join(state, "damaged*"))
	if len(aside) > 0 || strings.Contains(valuesOf(got, "stream"), " ") {
		t.Errorf("streams %s, and set aside %v", valuesOf(got, "stream"), aside)
	}
	t.Logf("%d interruptions: all %d readings came, and %d duplicates were identical",
		kills, len(want), len(got)-len(want))
}

func TestSoakKills(t *testing.T) {
	interruptedReplay(t, sized(20, 500), sized(700, 8000), func(p *process, rng *rand.Rand) {
		// A third land anywhere in the start, and the rest among the readings.
		wait := time.Duration(rng.IntN(100_000)) * time.Microsecond
		p.start(t)
		if rng.IntN(3) > 0 {
			for deadline := time.Now().Add(time.Minute); p.stdout.String() == "" && time.Now().Before(deadline); {
				time.Sleep(200 * time.Microsecond)
			}
			wait /= 5
		}
		time.Sleep(wait)
		testkit.Check(t, p.Process.Kill())
	})
}

func TestSoakPowerCuts(t *testing.T) {
	shim := filepath.Join(t.TempDir(), "powercut.so")
	build := prepare(t, "gcc", "-shared", "-fPIC", "-o", shim, testkit.Root("e2e", "testdata", "powercut.c"))
	build.Env = os.Environ()
	build.start(t).succeeds(t)
	interruptedReplay(t, sized(20, 200), sized(700, 8000), func(p *process, rng *rand.Rand) {
		// Some come within the start's own writes, and some after a checkpoint.
		at := 1 + rng.IntN([]int{40, 400, 4000}[rng.IntN(3)])
		p.Env = []string{"LD_PRELOAD=" + shim, fmt.Sprint("CUT_AT=", at), fmt.Sprint("CUT_SEED=", rng.Int32())}
		p.start(t)
	})
}
