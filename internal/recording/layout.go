package recording

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// layout is how one data set names and fills its files.
type layout struct {
	name string
	// fileName matches a snapshot file; its group is the file's number or time.
	fileName *regexp.Regexp
	// header must open the first file, where the names alone say too little.
	header       string
	timeLayout   string // empty for numbered files
	rateHz       float64
	rows         int
	period       time.Duration
	columns      int // 0 if it varies
	clockColumns int
	bearings     int // how many share the vibration columns
}

var dataSets = []*layout{
	{
		name: "PRONOSTIA", fileName: regexp.MustCompile(`(?i)^acc_(\d{1,6})\.csv$`),
		rateHz: 25600, rows: 2560, period: 10 * time.Second, columns: 6, clockColumns: 4, bearings: 1,
	},
	{
		name: "IMS", fileName: regexp.MustCompile(`(?i)^(\d{4}(?:\.\d\d){5})(?:\.txt|\.csv)?$`), timeLayout: "2006.01.02.15.04.05",
		// Documented as 20 kHz, but the defect lines fit the geometry only at 20.48 kHz.
		rateHz: 20480, rows: 20480, period: 10 * time.Minute, bearings: 4,
	},
	{
		name: "XJTU-SY", fileName: regexp.MustCompile(`(?i)^(\d{1,6})\.csv$`), header: "horizontal_vibration_signals",
		rateHz: 25600, rows: 32768, period: time.Minute, columns: 2, bearings: 1,
	},
}

// plainTables is any other folder of numbered tables.
var plainTables = &layout{name: "plain", fileName: regexp.MustCompile(`(?i)^(.*\d.*)\.(?:csv|tsv|txt|dat)$`), bearings: 1}

// searchDepth reaches a bearing's folder from the top of each download.
const searchDepth = 4

// Find returns the recording folders at or below path.
func Find(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the recording: %w", err)
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: give the folder that holds the recording, one file for each snapshot", path)
	}
	found, err := findDataSets(path, searchDepth)
	if err != nil || len(found) > 0 {
		return found, err
	}
	if l, _, err := list(path); err != nil || l != nil {
		return []string{path}, err
	}
	return nil, fmt.Errorf("%s holds no recording: expected PRONOSTIA files (acc_00001.csv), IMS files (2004.02.12.10.32.39) or numbered tables (1.csv)", path)
}

func findDataSets(dir string, depth int) ([]string, error) {
	entries, err := visibleEntries(dir)
	if err != nil {
		return nil, err
	}
	if l, _ := recognise(dir, entries); l != nil && l != plainTables {
		return []string{dir}, nil
	}
	var found []string
	for _, entry := range entries {
		if depth > 0 && entry.IsDir() {
			below, err := findDataSets(filepath.Join(dir, entry.Name()), depth-1)
			if err != nil {
				return nil, err
			}
			found = append(found, below...)
		}
	}
	return found, nil
}

func visibleEntries(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot list the recording: %w", err)
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") }), nil
}

// file is one snapshot of a recording.
type file struct {
	path string
	// label is the number or time in its name, and order sorts by that.
	label, order string
}

// list returns a folder's layout, or nil, and its snapshot files in order.
func list(dir string) (*layout, []file, error) {
	entries, err := visibleEntries(dir)
	l, files := recognise(dir, entries)
	return l, files, err
}

var digits = regexp.MustCompile(`\d+`)

func recognise(dir string, entries []fs.DirEntry) (*layout, []file) {
	for _, l := range append(slices.Clone(dataSets), plainTables) {
		var files []file
		for _, entry := range entries {
			if m := l.fileName.FindStringSubmatch(entry.Name()); m != nil && !entry.IsDir() {
				padded := digits.ReplaceAllStringFunc(strings.ToLower(m[1]), func(n string) string { return fmt.Sprintf("%020s", n) })
				files = append(files, file{path: filepath.Join(dir, entry.Name()), label: m[1], order: padded})
			}
		}
		slices.SortFunc(files, func(a, b file) int { return cmp.Compare(a.order, b.order) })
		if len(files) > 0 && (l.header == "" || opensWith(files[0].path, l.header)) {
			return l, files
		}
	}
	return nil, nil
}

// times returns when each file was recorded.
func (l *layout) times(files []file, period time.Duration) (times []time.Time, err error) {
	times = make([]time.Time, len(files))
	for i, f := range files {
		if i > 0 && f.order == files[i-1].order {
			return nil, fmt.Errorf("%s and %s are the same snapshot: remove one", files[i-1].path, f.path)
		}
		if times[i], err = l.timeOf(f, i, period); err != nil {
			return nil, fmt.Errorf("%s: cannot read the file's name: %w", f.path, err)
		}
	}
	return times, nil
}

func (l *layout) timeOf(f file, index int, period time.Duration) (time.Time, error) {
	switch {
	case l.timeLayout != "":
		return time.Parse(l.timeLayout, f.label)
	case l == plainTables:
		return sinceEpoch(int64(index+1), period), nil
	}
	number, err := strconv.ParseInt(f.label, 10, 64)
	return sinceEpoch(number, period), err
}

// sinceEpoch times a numbered file: it holds no date, and PRONOSTIA's clock
// columns jump. The product is in two parts, as a Duration holds only 292 years.
func sinceEpoch(number int64, period time.Duration) time.Time {
	return time.Unix(number*int64(period/time.Second), number*int64(period%time.Second)).UTC()
}
