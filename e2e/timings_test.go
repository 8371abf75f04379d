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

// timings gathers the rows of a table of whole processes.
type timings struct {
	*testing.B
	rows []string
}

// add times the process that run starts and ends.
func (t *timings) add(name string, run func() *process) {
	began := time.Now()
	state := run().ProcessState
	took, cpu := time.Since(began), state.UserTime()+state.SystemTime()
	t.rows = append(t.rows, fmt.Sprintf("%s | %.2f | %.2f", name, took.Seconds(), cpu.Seconds()))
}

func (t *timings) addCommand(name string, args ...string) {
	t.add(name, func() *process { return edged(t, args...).succeeds(t) })
}

func (t *timings) print(table string) {
	testkit.Table(t, table, "Work | Seconds | CPU seconds", t.rows...)
}

func BenchmarkReports(b *testing.B) {
	const life = 400
	times := timings{B: b}
	signal := rigSignal(b, 7, life)
	config := saved(b, "rig.toml", fmt.Sprintf(`bearing = [{ name = "slewing", channels = [1], %s }]`, rigGeometry))
	worn := signal[0][2000*(life-30):][:2000*10]
	for _, c := range []struct {
		name, command string
		samples       []float64
		flags         []string
	}{
		{"`analyze`, 10 s", "analyze", worn, nil},
		{"`analyze`, 1 h", "analyze", slices.Repeat(worn, 360), nil},
		{"`replay`, 40 readings", "replay", signal[0][:2000*40], []string{"--snapshot", "1s"}},
		{"`replay`, 8000 readings", "replay", slices.Repeat(signal[0], 20), []string{"--snapshot", "1s"}},
	} {
		file := saved(b, "rig.wav", exactWAV.Encode(c.samples))
		args := append([]string{c.command, file, "--config", config}, c.flags...)
		times.addCommand(c.name, args...)
		times.addCommand("The same, with `--out`", append(args, "--out", file+".html")...)
	}
	times.print("report-times")
}

func BenchmarkFleet(b *testing.B) {
	times := timings{B: b}
	for _, gateways := range []int{2, 200, 5000} {
		broker := newFleet(b, gateways)
		times.add(fmt.Sprintf("%d gateways of two bearings", gateways), func() *process {
			fleet := edged(b, "fleet", "--broker", broker.url()).succeeds(b)
			testkit.WantText(b, fleet.stdout.String(), fmt.Sprintf("Bearings: %d.", 2*gateways+1))
			return fleet
		})
	}
	times.print("fleet-times")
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
	times := timings{B: b}
	stored := b.TempDir()
	tar(b, "--no-same-owner", "-xJf", releasedArchive("4125877"), "-C", stored)
	for _, size := range []struct {
		name     string
		readings int
	}{{"a day", day}, {"a year", 365 * day}} {
		gateway := newPlant(b, binary("edged"), b.TempDir(), newBroker(b))
		keep(b, filepath.Join(stored, "degrading"), gateway.state())
		lengthen(b, gateway.state(), size.readings)
		backup := filepath.Join(b.TempDir(), "backup.db")
		times.addCommand("`backup` of "+size.name+" in the old format", "backup", backup, "--config", gateway.config)
		times.add("The first start on it, and an exit", func() *process {
			daemon := gateway.start(b, 0, 0)
			daemon.stderr.waitFor(b, "resuming after reading")
			daemon.stop(b, syscall.SIGTERM)
			return daemon
		})
	}
	times.print("upgrade-times")
}
