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
	device := fmt.Sprintf("%d:%d", unix.Major(folder.Dev), unix.Minor(folder.Dev))
	counters, err := os.ReadFile(filepath.Join("/sys/dev/block", device, "stat"))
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
	const query = `WITH newest AS (SELECT reading ->> 'latency_ms' AS ms FROM history
		WHERE bearing = 'slewing' AND observation IS NOT NULL ORDER BY seq DESC LIMIT 501)
		SELECT coalesce((SELECT ms FROM newest ORDER BY ms LIMIT 1 OFFSET 250), 0)`
	testkit.Check(t, db.QueryRow(query).Scan(&median))
	return median
}

// gauges is what a daemon has used up to one reading.
type gauges struct {
	seq, residentMB, goroutines, diskMB, latencyMS float64
	// Both are upper bounds of what it has written. The kernel charges a process for whole folios
	// of cache, of which it writes only the blocks that changed, and a disk has other users.
	chargedMB, onDiskMB float64
}

func readGauges(t *testing.T, daemon *process, state string, s status) gauges {
	return gauges{
		seq: s.Bearings[0].Latest["seq"].(float64), goroutines: float64(s.Goroutines),
		residentMB: daemon.residentMB(t), diskMB: folderMB(t, state), latencyMS: medianLatencyMS(t, state),
		chargedMB: daemon.procValue(t, "io", "write_bytes") / 1e6, onDiskMB: diskWrittenMB(t, state),
	}
}

const readingsADay = 1728

func (g gauges) dailyMBSince(last gauges) float64 {
	written := g.chargedMB - last.chargedMB
	if g.onDiskMB > 0 {
		written = min(written, g.onDiskMB-last.onDiskMB)
	}
	return written / (g.seq - last.seq) * readingsADay
}

// wantSteady takes the gauges from the start on.
func wantSteady(t *testing.T, all []gauges, budgetMB int) {
	var memory, goroutines, disk, daily, latency []float64
	for i, g := range all[1:] {
		memory = append(memory, g.residentMB)
		goroutines = append(goroutines, g.goroutines)
		disk = append(disk, g.diskMB)
		daily = append(daily, g.dailyMBSince(all[i]))
		latency = append(latency, g.latencyMS)
	}
	t.Logf("resident MB %.0f\ngoroutines %.0f\ndisk MB %.0f\nMB written a day %.0f\nlatency ms %.2f",
		memory, goroutines, disk, daily, latency)
	testkit.Table(t, "year", "Readings | Resident memory, at most | Goroutines | Disk, at most | Written a day",
		fmt.Sprintf("%.0f | %.0f MB | %.0f to %.0f | %.0f of %d MB | %.0f to %.0f MB", all[len(all)-1].seq,
			slices.Max(memory), slices.Min(goroutines), slices.Max(goroutines), slices.Max(disk), budgetMB,
			slices.Min(daily), slices.Max(daily)))
	if slices.Max(memory) > memory[len(memory)/4]+15 || slices.Max(goroutines) > goroutines[0]+8 ||
		slices.Max(disk) > float64(budgetMB) || slices.Max(daily) > 100 {
		t.Error("want flat memory and goroutines, the disk within its budget, and at most 100 MB a day")
	}
}

// partEnd returns where to read the gauges next. A short last part would make too much of one checkpoint.
func partEnd(seq, readings int) int {
	length := readings / 20
	if readings-seq < 2*length {
		return readings
	}
	return seq + length
}

// Each reading stands for 50 s, and is made from 4 s of a rig in service whose
// bearing wears out. The broker is away throughout, so the outbox is always full.
// It runs alone, since the other long tests would count as its writes.
func TestSweepAYear(t *testing.T) {
	const step = 500
	readings, budgetMB, outboxDays := sized(12_000, 365*readingsADay), sized(20, 500), float64(sized(1, 90))
	config := configWith(t, `disk_budget_mb = %d
mqtt = { broker = %q, outbox_days = %g }
source = { kind = "simulated", simulated = { life = "%ds", speedup = inf, in_service = true } }
bearing = [{ name = "slewing", channels = [1, 2] }]`, budgetMB, newBroker(t).url(), outboxDays*4/50, 4*readings)
	edit(t, config, "snapshot = '1s'", "snapshot = '4s'")
	daemon, state := edged(t, "run", "--stay", "--config", config), stateOf(config)

	all, seq := []gauges{{onDiskMB: diskWrittenMB(t, t.TempDir())}}, 0
	for seq < readings {
		var now status
		// In steps, so that no wait is long enough to pass for a hang.
		for end := partEnd(seq, readings); seq < end; {
			next := float64(min(seq+step, end))
			now = waitForStatus(t, config, fmt.Sprint("reading ", next), func(s status) bool {
				latest, _ := s.Bearings[0].Latest["seq"].(float64)
				return latest >= next
			})
			seq = int(now.Bearings[0].Latest["seq"].(float64))
		}
		all = append(all, readGauges(t, daemon, state, now))
	}
	daemon.stop(t, syscall.SIGTERM)
	wantSteady(t, all, budgetMB)
	testkit.WantText(t, kinds(t, state, "slewing"), "baseline learning, stage healthy", "stage degrading")

	// The thinned history still trains, and has the whole life.
	export := filepath.Join(t.TempDir(), "year.db")
	var times []string
	timed := func(work func()) {
		began := time.Now()
		work()
		times = append(times, fmt.Sprintf("%.2f s", time.Since(began).Seconds()))
	}
	timed(func() {
		daemon = edged(t, "run", "--stay", "--config", config)
		daemon.stderr.waitFor(t, "is watching")
	})
	timed(func() { edged(t, "status", "--config", config).succeeds(t) })
	daemon.stop(t, syscall.SIGTERM)
	timed(func() { edged(t, "export", export, "--failed", "slewing", "--config", config).succeeds(t) })
	first, last := all[1].latencyMS, all[len(all)-1].latencyMS
	testkit.Table(t, "year-timings", "Median latency, early; late | Start | `edged status` | `edged export`",
		fmt.Sprintf("%.2f ms; %.2f ms | %s", first, last, strings.Join(times, " | ")))
	fit := train(t, briefly("fit", export, "--out", filepath.Join(t.TempDir(), "bundle"))...)
	if strings.Contains(fit.printed(t), "No life has an onset") {
		t.Error("the onset was thinned away")
	}
}
