package e2e

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"edged/internal/monitor"
	"edged/internal/store"
	"edged/internal/testkit"
)

// stretch repeats each reading of the bearing "slewing" until there are a year's, none
// thinned out, and adds a hundred stops and starts a day.
func stretch(b *testing.B, dir string) {
	const readings, events = 365 * 1728, 365 * 200
	copied, origin, err := store.OpenCopy(filepath.Join(dir, store.FileName))
	testkit.Check(b, err)
	testkit.Check(b, copied.Close())
	s, err := store.Open(store.Opts{Dir: dir, Origin: origin})
	testkit.Check(b, err)
	saved, err := s.Load("slewing")
	testkit.Check(b, err)
	entry, taken := store.Entry{Setup: saved.Setup, State: &saved.State}, saved.State.Seq
	testkit.Check(b, json.Unmarshal(s.Latest("slewing"), &entry.Reading))
	entry.State.Seq, entry.Reading.Seq = readings, readings
	entry.Events = []monitor.Event{{Header: entry.Reading.Header, Changed: monitor.ConditionChanged}}
	testkit.Check(b, s.Commit([]store.Entry{entry}, false))
	testkit.Check(b, s.Close())

	db, err := sql.Open("sqlite3", filepath.Join(dir, store.FileName)+"?_journal_mode=OFF&_synchronous=OFF")
	testkit.Check(b, err)
	defer db.Close()
	_, err = db.Exec(fmt.Sprintf(`CREATE TEMP TABLE taken (at INTEGER PRIMARY KEY, reading, bands, observation);
		INSERT INTO taken SELECT seq, reading, bands, observation FROM history WHERE seq <= %[1]d;
		DELETE FROM history WHERE seq <= %[1]d;
		CREATE TEMP VIEW numbers AS
			WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %[2]d - 1) SELECT i FROM n;
		INSERT INTO history SELECT 'slewing', i, 1, i, 0, json_set(reading, '$.seq', i), bands, observation
			FROM numbers CROSS JOIN taken ON at = 1 + i * %[1]d / %[2]d;
		INSERT INTO events SELECT bearing, i, changed, event
			FROM (SELECT * FROM events ORDER BY rowid DESC LIMIT 1), (SELECT i FROM numbers LIMIT %[3]d)`,
		taken, readings, events))
	testkit.Check(b, err)
}

// The daemon goes on reading a worn bearing at 50 times real speed meanwhile. The store takes 1.5 GB.
func BenchmarkThePageWithAYearOfHistory(b *testing.B) {
	config := configWith(b, `disk_budget_mb = 10_000
source = { kind = "simulated", simulated = { life = "20h", speedup = 3000 } }
bearing = [{ name = "slewing", channels = [1, 2], %s }]`, rigGeometry)
	edit(b, config, "snapshot = '1s'", "snapshot = '50s'")
	daemon := edged(b, "run", "--config", config)
	daemon.stderr.waitFor(b, "now degrading")
	daemon.stop(b, syscall.SIGTERM)
	stretch(b, stateOf(config))
	edit(b, config, "speedup = 3000", "speedup = 50")
	daemon = edged(b, "run", "--config", config)
	page := siteIn(b, &daemon.stderr)
	time.Sleep(30 * time.Second) // for the heap to reach its usual size
	peakMB := func() float64 { return daemon.procValue(b, "status", "VmHWM") / 1000 }
	unvisited := peakMB()

	var rows []string
	measure := func(name, path string, again func() bool) {
		began, count, size := daemon.cpuTime(b), 0, int64(0)
		for ; count == 0 || again(); count++ {
			size = page.download(b, path)
		}
		eachMS := 1000 * (daemon.cpuTime(b) - began).Seconds() / float64(count)
		rows = append(rows, fmt.Sprintf("%s | %.1f ms | %d kB | %.0f MB", name, eachMS, size/1000, peakMB()-unvisited))
	}
	const detail = "bearings/slewing/detail.json"
	once := func() bool { return false }
	measure("Charts, first after a restart", detail, once)
	testkit.WantText(b, page.get(b, detail), `"baseline":{`, `"rul_hours_low":`)
	b.Run("charts", func(b *testing.B) { measure("Charts, after each reading", detail, b.Loop) })
	b.Run("status", func(b *testing.B) { measure("Status, every 2 s", "status.json", b.Loop) })
	measure("The year as CSV", "bearings/slewing/history.csv", once)
	testkit.Table(b, "page-timings", "Request | Daemon's CPU time | Size | Rise in peak memory", rows...)
}

// download returns the size of an answer, and keeps none of it.
func (s site) download(b *testing.B, path string) int64 {
	response, err := http.Get(string(s) + path)
	testkit.Check(b, err)
	defer response.Body.Close()
	size, err := io.Copy(io.Discard, response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		b.Fatal(response.Status, err)
	}
	return size
}

// cpuTime is that of a running process. Unlike the wall time, it leaves out the machine's other work.
func (p *process) cpuTime(b *testing.B) time.Duration {
	const scheduledTime = 2 // the ID is made as clock_getcpuclockid(3) does
	var used unix.Timespec
	testkit.Check(b, unix.ClockGettime(^int32(p.Process.Pid)<<3|scheduledTime, &used))
	return time.Duration(used.Nano())
}
