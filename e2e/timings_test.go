package e2e

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"edged/internal/store"
	"edged/internal/testkit"
)

// timeProcess reports the wall and CPU time of the process that run starts and ends.
func timeProcess(b *testing.B, name string, run func() *process) {
	began := time.Now()
	state := run().ProcessState
	b.ReportMetric(time.Since(began).Seconds(), name+"-s")
	b.ReportMetric((state.UserTime() + state.SystemTime()).Seconds(), name+"-cpu-s")
}

func timeCommand(b *testing.B, name string, args ...string) {
	timeProcess(b, name, func() *process { return edged(b, args...).succeeds(b) })
}

func BenchmarkReports(b *testing.B) {
	const life = 400
	signal := rigSignal(b, 7, life)
	config := saved(b, "rig.toml", fmt.Sprintf(`bearing = [{ name = "slewing", channels = [1], %s }]`, rigGeometry))
	worn := signal[0][2000*(life-30):][:2000*10]
	for _, c := range []struct {
		name, command string
		samples       []float64
		flags         []string
	}{
		{"analyze-10s", "analyze", worn, nil},
		{"analyze-1h", "analyze", slices.Repeat(worn, 360), nil},
		{"replay-40", "replay", signal[0][:2000*40], []string{"--snapshot", "1s"}},
		{"replay-8000", "replay", slices.Repeat(signal[0], 20), []string{"--snapshot", "1s"}},
	} {
		file := saved(b, "rig.wav", exactWAV.Encode(c.samples))
		args := append([]string{c.command, file, "--config", config}, c.flags...)
		timeCommand(b, c.name, args...)
		timeCommand(b, c.name+"-report", append(args, "--out", file+".html")...)
	}
}

func BenchmarkFleet(b *testing.B) {
	for _, gateways := range []int{2, 200, 5000} {
		broker := newFleet(b, gateways)
		timeProcess(b, fmt.Sprintf("%d-gateways", gateways), func() *process {
			fleet := edged(b, "fleet", "--broker", broker.url()).succeeds(b)
			testkit.WantText(b, fleet.stdout.String(), fmt.Sprintf("Bearings: %d.", 2*gateways+1))
			return fleet
		})
	}
}

// lengthen gives a released store more readings, all older than its own. A quarter of them still wait for the broker.
func lengthen(b *testing.B, dir string, readings int) {
	db, err := sql.Open("sqlite3", filepath.Join(dir, store.FileName)+"?_synchronous=OFF")
	testkit.Check(b, err)
	defer db.Close()
	_, err = db.Exec(fmt.Sprintf(`PRAGMA journal_mode = OFF;
		CREATE TEMP VIEW numbers AS
			WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %[1]d) SELECT i FROM n;
		CREATE TEMP TABLE one AS SELECT * FROM history WHERE bands IS NOT NULL ORDER BY seq DESC LIMIT 1;
		INSERT INTO history SELECT bearing, i - %[1]d, life, 0, 0, reading, bands, observation FROM numbers, one;
		INSERT INTO outbox (bearing, topic, payload)
			SELECT bearing, 'readings', reading FROM numbers, one WHERE i %% 4 = 0;
		INSERT INTO events SELECT bearing, i - %[1]d, 'condition', event
			FROM numbers, (SELECT * FROM events LIMIT 1) WHERE i %% 9 = 0;
		PRAGMA journal_mode = WAL`, readings))
	testkit.Check(b, err)
}

// The year's store and its backup take 3 GB.
func BenchmarkUpgradeOfAStore(b *testing.B) {
	const day = 1728
	stored := b.TempDir()
	tar(b, "--no-same-owner", "-xJf", releasedArchive("4125877"), "-C", stored)
	for _, size := range []struct {
		name     string
		readings int
	}{{"day", day}, {"year", 365 * day}} {
		gateway := newPlant(b, binary("edged"), b.TempDir(), newBroker(b))
		keep(b, filepath.Join(stored, "degrading"), gateway.state())
		lengthen(b, gateway.state(), size.readings)
		backup := filepath.Join(b.TempDir(), "backup.db")
		timeCommand(b, size.name+"-backup", "backup", backup, "--config", gateway.config)
		timeProcess(b, size.name+"-first-start", func() *process {
			daemon := gateway.start(b, 0, 0)
			daemon.stderr.waitFor(b, "resuming after reading")
			daemon.stop(b, syscall.SIGTERM)
			return daemon
		})
	}
}
