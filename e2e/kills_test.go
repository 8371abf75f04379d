package e2e

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"edged/internal/testkit"
)

var soak = flag.Bool("soak", false, "run the long forms of the tests, as `make soak` does")

// sized returns the first count, or the second under -soak.
func sized(quick, long int) int {
	if *soak {
		return long
	}
	return quick
}

func TestSoakInterruptions(t *testing.T) {
	t.Parallel()
	const kills, powerCuts = "Kills", "Power cuts"
	const header = "Interruption | Count | Readings, all received | Duplicates, all identical"
	testkit.Tabulate(t, "interruptions", header, []string{kills, powerCuts}, func(t *testing.T, name string) string {
		if name == kills {
			return interruptedReplay(t, sized(20, 500), sized(400, 9000), killer(t))
		}
		return interruptedReplay(t, sized(12, 200), sized(700, 8000), powerCutter(t))
	})
}

// interrupter starts a replay, and sees to its death.
type interrupter func(replay *process, rng *rand.Rand)

// interruptedReplay has a replay killed so many times, lets it finish, and compares
// what a subscriber got with an uninterrupted one. It returns the counts.
func interruptedReplay(t *testing.T, kills, files int, kill interrupter) string {
	b, rng, state := newBroker(t).start(t), rand.New(rand.NewPCG(1, 0)), t.TempDir()
	sub := b.subscribe(t)
	plain := []string{"replay", simulatedRecording(t, 1, files), "--rate", "2000", "--period", "50s"}
	want, args := replay(t, plain[1:]...), slices.Concat(plain, []string{"--state", state, "--broker", b.url()})
	printed := 0.0
	for round := range kills + 1 {
		p := prepare(t, binary("edged"), args...)
		if round == kills {
			p.start(t).succeeds(t)
		} else {
			kill(p, rng)
			if p.Wait() == nil || p.ProcessState.Exited() {
				t.Fatalf("run %d was not killed:\n%s", round+1, &p.stderr)
			}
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
	const topic = "edged/replay/bearing1/readings"
	sub.gets(t, topic, reading{"seq": float64(len(want))})
	got := sub.received(t, topic)
	wantSame(t, withoutRepeats(t, got), want, "stream")
	aside, _ := filepath.Glob(filepath.Join(state, "damaged*"))
	if len(aside) > 0 || strings.Contains(valuesOf(got, "stream"), " ") {
		t.Errorf("streams %s, and set aside %v", valuesOf(got, "stream"), aside)
	}
	return fmt.Sprintf("%d | %d | %d", kills, len(want), len(got)-len(want))
}

// shortPipe holds a dozen readings, and then keeps a replay waiting. However late the
// test is with a kill, the replay cannot have come to its end.
func shortPipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	testkit.Check(t, err)
	_, err = unix.FcntlInt(writer.Fd(), unix.F_SETPIPE_SZ, 16<<10)
	testkit.Check(t, err)
	return reader, writer
}

func killer(t *testing.T) interrupter {
	return func(p *process, rng *rand.Rand) {
		reader, writer := shortPipe(t)
		defer reader.Close()
		p.Stdout = writer
		p.start(t)
		testkit.Check(t, writer.Close())
		// A third land anywhere in the start, and the rest among the readings.
		wait := time.Duration(rng.IntN(100_000)) * time.Microsecond
		if rng.IntN(3) > 0 {
			_, err := io.CopyN(&p.stdout, reader, 1)
			testkit.Check(t, err)
			wait /= 8
		}
		time.Sleep(wait)
		testkit.Check(t, p.Process.Kill())
		_, err := io.Copy(&p.stdout, reader)
		testkit.Check(t, err)
	}
}

func powerCutter(t *testing.T) interrupter {
	shim := filepath.Join(t.TempDir(), "powercut.so")
	build := prepare(t, "gcc", "-shared", "-fPIC", "-o", shim, testkit.Root("e2e", "testdata", "powercut.c"))
	build.Env = os.Environ()
	build.start(t).succeeds(t)
	return func(p *process, rng *rand.Rand) {
		// Some come within the start's own writes, and some after a checkpoint.
		at := 1 + rng.IntN([]int{40, 400, 4000}[rng.IntN(3)])
		p.Env = []string{"LD_PRELOAD=" + shim, fmt.Sprint("CUT_AT=", at), fmt.Sprint("CUT_SEED=", rng.Int32())}
		p.start(t)
	}
}
