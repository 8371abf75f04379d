package gateway

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"edged/acquire/board"
	"edged/internal/monitor"
	"edged/internal/testkit"
)

const (
	samplePeriod = time.Second / liveRateHz
	// An ADS131M0x keeps a sample this long.
	sampleKept = time.Millisecond
	// controlVariable gives the core that a run of the test binary is to watch.
	controlVariable = "EDGED_TEST_CONTROL_CORE"
)

// What the gateway is doing at a wake-up.
const (
	reloading = "reload"
	learning  = "learning"
	resting   = "other"
)

// wakeUp has the times at which a thread was due and at which it ran.
type wakeUp struct {
	due, ran time.Duration
	during   string
}

func TestMain(m *testing.M) {
	if core, err := strconv.Atoi(os.Getenv(controlVariable)); err == nil {
		printStalls(core)
	}
	m.Run()
}

// printStalls is a process with nothing to do but wake on one core. It is late only if the host has stalled.
func printStalls(core int) {
	var host board.Linux
	var only unix.CPUSet
	only.Set(core)
	if host.Realtime() != nil || unix.SchedSetaffinity(0, &only) != nil {
		os.Exit(1)
	}
	for {
		asleep := host.Now()
		host.SleepUntil(asleep + samplePeriod)
		if ran := host.Now(); ran-asleep > sampleKept {
			fmt.Println(int64(asleep), int64(ran))
		}
	}
}

// watchHost starts a control on each core. Its result ends them, and returns the host's stalls.
func watchHost(b *testing.B) (stop func() []wakeUp) {
	var controls []*exec.Cmd
	log, err := os.Create(b.TempDir() + "/stalls")
	testkit.Check(b, err)
	for core := range runtime.NumCPU() {
		control := exec.CommandContext(b.Context(), os.Args[0])
		control.Env, control.Stdout = append(os.Environ(), fmt.Sprint(controlVariable, "=", core)), log
		testkit.Check(b, control.Start())
		controls = append(controls, control)
	}
	return func() (stalls []wakeUp) {
		defer log.Close()
		for _, control := range controls {
			testkit.Check(b, control.Process.Kill())
			_ = control.Wait() // it was killed
		}
		_, err := log.Seek(0, 0)
		testkit.Check(b, err)
		for lines := bufio.NewScanner(log); lines.Scan(); {
			var stall wakeUp
			_, err := fmt.Sscan(lines.Text(), &stall.due, &stall.ran)
			testkit.Check(b, err)
			stalls = append(stalls, stall)
		}
		return stalls
	}
}

// sampleThroughReloads wakes a real-time thread for each sample. Blocks come 20 times too fast, to reach
// the end of learning soon. From then on, a reload follows each reading.
func sampleThroughReloads(b *testing.B) []wakeUp {
	const blocks, wakesABlock = 60 * liveSnapshotBlocks, liveBlockFrames / 20
	var host board.Linux
	var due time.Duration
	var inReload, learned atomic.Bool
	wakeUps := make([]wakeUp, 0, blocks*wakesABlock)
	src := &liveNoise{total: blocks, await: func(block int) {
		if block == 1 {
			if err := host.Realtime(); err != nil {
				b.Error(err)
			}
			due = host.Now()
		}
		for range wakesABlock {
			due += samplePeriod
			host.SleepUntil(due)
			during := resting
			if inReload.Load() {
				during = reloading
			} else if block%liveSnapshotBlocks <= 2 && !learned.Load() {
				during = learning
			}
			wakeUps = append(wakeUps, wakeUp{due, host.Now(), during})
		}
	}}
	var g *Gateway
	reload := func() {
		defer inReload.Store(false)
		_ = g.Reload(b.Context(), func() (string, error) { // the last one comes too late
			inReload.Store(true)
			return testkit.Models(), nil
		})
	}
	g = openLive(b, src, func(r monitor.Reading) {
		learned.Store(r.HI != nil)
		if r.HI != nil {
			go reload()
		}
	})
	testkit.Check(b, g.Run(b.Context()))
	return wakeUps
}

// BenchmarkMissedSamples counts the wake-ups that come too late for an ADS131M0x. A virtual machine's cores
// stall by themselves, so the "unstalled" counts leave out the times when a control was late too.
func BenchmarkMissedSamples(b *testing.B) {
	stopControls := watchHost(b)
	all := sampleThroughReloads(b)
	stalls := stopControls()
	inStall := func(w wakeUp) bool {
		return slices.ContainsFunc(stalls, func(s wakeUp) bool { return s.due < w.ran && w.due < s.ran })
	}
	for _, during := range []string{reloading, learning, resting} {
		these := slices.DeleteFunc(slices.Clone(all), func(w wakeUp) bool { return w.during != during })
		reportLate(b, during, these)
		reportLate(b, "unstalled-"+during, slices.DeleteFunc(these, inStall))
	}
}

func reportLate(b *testing.B, name string, wakeUps []wakeUp) {
	late := 0
	for _, w := range wakeUps {
		if w.ran-w.due > sampleKept {
			late++
		}
	}
	b.ReportMetric(float64(len(wakeUps)), name+"-samples")
	b.ReportMetric(float64(late), name+"-missed")
}
