package e2e

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"edged/internal/testkit"
)

func folderMB(t *testing.T, dir string) (size float64) {
	testkit.Check(t, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if info, gone := entry.Info(); gone == nil {
			size += float64(info.Size()) / 1e6
		}
		return err
	}))
	return size
}

// diskWrittenMB returns all that has been written to a folder's block device, or 0 if it has none.
func diskWrittenMB(t *testing.T, dir string) (mb float64) {
	const sectorsWritten, sectorBytes = 6, 512
	var folder unix.Stat_t
	testkit.Check(t, unix.Stat(dir, &folder))
	counters, err := os.ReadFile(fmt.Sprintf("/sys/dev/block/%d:%d/stat",
		unix.Major(folder.Dev), unix.Minor(folder.Dev)))
	if err == nil {
		_, err = fmt.Sscan(strings.Fields(string(counters))[sectorsWritten], &mb)
		testkit.Check(t, err)
	}
	return mb * sectorBytes / 1e6
}

// medianLatencyMS is over the newest readings that have an HI.
func medianLatencyMS(t *testing.T, state string) (median float64) {
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(state, "edged.db")+"?mode=ro")
	testkit.Check(t, err)
	defer db.Close()
	testkit.Check(t, db.QueryRow(`SELECT coalesce((SELECT ms FROM (SELECT reading ->> 'latency_ms' AS ms FROM history
		WHERE bearing = 'slewing' AND observation IS NOT NULL ORDER BY seq DESC LIMIT 501) ORDER BY ms LIMIT 1 OFFSET 250), 0)`).Scan(&median))
	return median
}

// Each reading stands for 50 s, and is made from 4 s of a rig in service whose
// bearing wears out. The broker is away throughout, so the outbox is always full.
func TestSoakAYear(t *testing.T) {
	if !*soak { // the other long tests would count as its writes
		t.Parallel()
	}
	const readingsADay, parts = 1728, 20
	readings, budgetMB := sized(12_000, 365*readingsADay), sized(20, 500)
	config := configWith(t, `disk_budget_mb = %d
mqtt = { broker = %q, outbox_days = %g }
source = { kind = "simulated", simulated = { life = "%ds", speedup = inf, in_service = true } }
bearing = [{ name = "slewing", channels = [1, 2] }]`, budgetMB, newBroker(t).url(), float64(sized(1, 90))*4/50,
		4*readings)
	testkit.WriteFile(t, config, strings.Replace(testkit.ReadFile(t, config), "snapshot = '1s'", "snapshot = '4s'", 1))
	daemon, state := edged(t, "run", "--config", config), filepath.Join(filepath.Dir(config), "state")

	var memory, goroutines, disk, daily, latency []float64
	var now status
	var seq, lastSeq, lastCharged, lastOnDisk float64
	for part := 1; part <= parts; part++ {
		for target := float64(part * readings / parts); seq < target; {
			next := min(seq+500, target)
			if *soak && part < parts {
				time.Sleep(2 * time.Second) // asking costs more than a reading
			}
			waitForStatus(t, config, fmt.Sprint("reading ", next), func(s status) bool {
				now = s
				seq, _ = s.Bearings[0].Latest["seq"].(float64)
				return seq >= next
			})
		}
		// Both are upper bounds. The kernel charges a process for whole folios of cache,
		// of which it writes only the blocks that changed, and a disk has other users.
		charged, onDisk := daemon.procValue(t, "io", "write_bytes")/1e6, diskWrittenMB(t, state)
		written := charged - lastCharged
		if onDisk > 0 {
			written = min(written, onDisk-lastOnDisk)
		}
		daily, lastSeq, lastCharged, lastOnDisk = append(daily, written/(seq-lastSeq)*readingsADay), seq, charged,
			onDisk
		latency = append(latency, medianLatencyMS(t, state))
		memory, goroutines, disk = append(memory, daemon.residentMB(t)), append(goroutines, float64(now.Goroutines)),
			append(disk, folderMB(t, state))
	}
	daemon.stop(t, syscall.SIGTERM)
	t.Logf("resident MB %.0f\ngoroutines %.0f\ndisk MB %.0f\nMB written a day %.0f\nlatency ms %.2f",
		memory, goroutines, disk, daily, latency)
	if slices.Max(memory) > memory[parts/4]+15 || slices.Max(goroutines) > goroutines[0]+8 ||
		slices.Max(disk) > float64(budgetMB) || slices.Max(daily) > 100 {
		t.Error("want flat memory and goroutines, the disk within its budget, and at most 100 MB a day")
	}

	testkit.WantText(t, kinds(t, state, "slewing"), "baseline learning, stage healthy", "stage degrading")

	// The thinned history still trains, and has the whole life.
	export := filepath.Join(t.TempDir(), "year.db")
	timed := func(what string, work func()) {
		began := time.Now()
		work()
		t.Logf("%s took %s", what, time.Since(began).Round(time.Millisecond))
	}
	timed("starting", func() {
		daemon = edged(t, "run", "--stay", "--config", config)
		daemon.stderr.waitFor(t, "is watching")
	})
	timed("status", func() { edged(t, "status", "--config", config).succeeds(t) })
	daemon.stop(t, syscall.SIGTERM)
	timed("export", func() { edged(t, "export", export, "--failed", "slewing", "--config", config).succeeds(t) })
	fit := train(t,
		append([]string{"fit", export, "--out", filepath.Join(t.TempDir(), "bundle")}, briefly...)...).succeeds(t)
	if strings.Contains(fit.stdout.String(), "No life has an onset") {
		t.Error("the onset was thinned away")
	}
}
