package store

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"edged/dsp"
	"edged/internal/monitor"
	"edged/internal/naming"
	"edged/internal/testkit"
)

var newShape = flag.Bool("new-shape", false, "write the shape of a new version of the state")

// shape lists the JSON keys of a type, each with what it holds.
func shape(path string, t reflect.Type) (lines []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return shape(path, t.Elem())
	case reflect.Slice, reflect.Map:
		return shape(path+"[]", t.Elem())
	case reflect.Array:
		return shape(fmt.Sprintf("%s[%d]", path, t.Len()), t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if field.Anonymous && key == "" {
				lines = append(lines, shape(path, field.Type)...)
				continue
			}
			if key == "" {
				key = field.Name
			}
			if field.IsExported() && key != "-" {
				lines = append(lines, shape(path+"."+key, field.Type)...)
			}
		}
		slices.Sort(lines)
		return lines
	}
	return []string{fmt.Sprintln(path, t.Kind())}
}

func TestTheStateKeepsItsShapeWithinAVersion(t *testing.T) {
	path, now := fmt.Sprintf("testdata/state-%d.txt", stateVersion), shape("", reflect.TypeFor[monitor.State]())
	if _, err := os.Stat(path); err != nil && *newShape {
		testkit.WriteFile(t, path, strings.Join(now, ""))
	}
	known := slices.Collect(strings.Lines(testkit.ReadFile(t, path)))
	for _, line := range slices.Concat(now, known) {
		if slices.Contains(now, line) != slices.Contains(known, line) {
			t.Errorf("%s has come or gone: add to stateMigrations, and run this with -new-shape",
				strings.TrimSpace(line))
		}
	}
}

// withState returns a store's options, after giving its bearing a state of this text.
func withState(t *testing.T, text string, files ...string) Opts {
	opts := Opts{Dir: t.TempDir(), Origin: "rig", BufferOnError: true}
	s := open(t, opts)
	testkit.Check(t, s.Commit([]Entry{entry("a", 1, nil)}, true))
	s.Maintain()
	testkit.Check(t, s.Close())
	for _, name := range files {
		execute(t, filepath.Join(opts.Dir, name), `UPDATE bearings SET state = ?`, s.packer.compress([]byte(text)))
	}
	return opts
}

func execute(t *testing.T, path, statement string, args ...any) {
	db, err := connect(path)
	testkit.Check(t, err)
	defer db.Close()
	_, err = db.Exec(statement, args...)
	testkit.Check(t, err)
}

func TestAStateThatIsNotUnderstoodIsRefusedAndNeverCalledDamage(t *testing.T) {
	for state, want := range map[string]string{
		`{"version": 99, "seq": "other"}`: "has version 99, and this program reads up to",
		`{"version": 2, "age": 5}`:        `unknown field "age"`,
		`{"health": {"stage": "worn"}}`:   "health.stage",
	} {
		opts := withState(t, state, FileName)
		_, err := Open(opts)
		testkit.WantError(t, err, "the state of a", want)
		aside, _ := filepath.Glob(filepath.Join(opts.Dir, "damaged-*"))
		if aside != nil || strings.Contains(err.Error(), "damaged") {
			t.Errorf("%v, with %v", err, aside)
		}
		_, _, err = Restore(filepath.Join(opts.Dir, FileName), t.TempDir())
		testkit.WantError(t, err, want)
	}
}

func TestAStateBackupThatIsTooNewIsKept(t *testing.T) {
	newState, newFormat := withState(t, `{"version": 99}`, stateBackupName), withState(t, "")
	execute(t, filepath.Join(newFormat.Dir, stateBackupName), `PRAGMA user_version = 99`)
	for _, opts := range []Opts{newState, newFormat} {
		testkit.WriteFile(t, filepath.Join(opts.Dir, FileName), "a worn-out card")
		for range 2 {
			_, err := Open(opts)
			testkit.WantError(t, err, "99", "install a newer one")
		}
	}
}

func TestMigrationRoundsNoAge(t *testing.T) {
	const age = 10*365*24*time.Hour + 1
	saved, err := open(t, withState(t, fmt.Sprintf(`{"age_ns": %d}`, age), FileName)).Load("a")
	testkit.Check(t, err)
	if saved.State.Age != age {
		t.Errorf("%d ns", saved.State.Age)
	}
}

func TestFormat1HadTodaysSegments(t *testing.T) {
	for _, samples := range []int{32, 2000, 2560, 16383, 16384, 100_000} {
		setup := fmt.Sprintf("channels [1] at 2000 Hz in snapshots of %d samples", samples)
		got := withSegment(setup + " from an ADC")
		if got != fmt.Sprintf("%s and segments of %d from an ADC", setup, dsp.SegmentLength(samples)) {
			t.Error(got)
		}
	}
}

func TestABearingRemovedBeforeTheUpgradeDoesNotStopIt(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, FileName)
	db, err := connect(path)
	testkit.Check(t, err)
	testkit.Check(t, transact(db, func(tx *sql.Tx) error {
		w, p := writer{tx: tx, err: migrateTo(tx, 1)}, packer{}
		w.exec(`INSERT INTO store VALUES (1, 'id', 'stream', 'rig', 2)`)
		for seq, names := range [][]string{{"a", "gone", "b"}, {"a", "b"}} {
			for _, name := range names {
				p.write(&w, name,
					packed{state: p.compress([]byte(`{"health": {"watched_ns": 1}}`)), dormant: []byte("{}")})
				w.exec(`INSERT INTO history VALUES (?, ?, 1, 0, 0, json_object('time', ?2), NULL, NULL)`, name, seq+1)
			}
		}
		return w.err
	}))
	testkit.Check(t, db.Close())

	copied, _, err := OpenCopy(path)
	testkit.Check(t, err)
	defer copied.Close()
	for _, s := range []*Store{copied, open(t, Opts{Dir: dir})} {
		_, err := s.Compare(naming.Roster{Watched: []string{"a", "b"}})
		testkit.Check(t, err)
		_, err = s.Compare(naming.Roster{Watched: []string{"b"}})
		testkit.WantError(t, err, "the bearing a")
	}
}

func TestARenameThatWasCutShortIsFinished(t *testing.T) {
	const readings = 5 * rowsAtOnce
	s := open(t, Opts{})
	for seq := range int64(readings) {
		testkit.Check(t, s.Commit([]Entry{entry("a", seq+1, []float32{1}), entry("b", seq+1, nil)}, false))
	}
	_, err := s.Compare(naming.Roster{Watched: []string{"b"}, RenamedFrom: map[string]string{"b": "a"}})
	testkit.WantError(t, err, "b, which has a history of its own")

	roster := naming.Roster{Watched: []string{"c", "b"}, RenamedFrom: map[string]string{"c": "a"}}
	changes, err := s.Compare(roster)
	testkit.Check(t, err)
	testkit.Check(t, transact(s.db, changes.write))
	changes, err = s.Compare(roster)
	testkit.Check(t, err)
	testkit.Check(t, s.Enrol(changes))
	lives, err := s.Lives()
	testkit.Check(t, err)
	steps, err := s.Steps("c", 1)
	testkit.Check(t, err)
	if len(lives) != 2 || lives[1].Bearing != "c" || lives[1].Readings != readings || len(steps) != readings {
		t.Errorf("%v, with %d steps", lives, len(steps))
	}
}
