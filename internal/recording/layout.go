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

	"edged/diagnosis"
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
	axes         []string
	mechanics    diagnosis.Mechanics
	// conditionRPM holds the speeds of a rig whose folders are named for them, as in Bearing2_1.
	conditionRPM map[string]float64
}

var dataSets = []*layout{
	{
		name: "PRONOSTIA", fileName: regexp.MustCompile(`(?i)^acc_(\d{1,6})\.csv$`),
		rateHz: 25600, rows: 2560, period: 10 * time.Second, columns: 6, clockColumns: 4, bearings: 1,
		axes:         []string{"horizontal", "vertical"},
		mechanics:    diagnosis.Mechanics{Rollers: 13, RollerMM: 3.5, PitchMM: 25.6},
		conditionRPM: map[string]float64{"1": 1800, "2": 1650, "3": 1500},
	},
	{
		name: "IMS", fileName: regexp.MustCompile(`(?i)^(\d{4}(?:\.\d\d){5})(?:\.txt|\.csv)?$`),
		timeLayout: "2006.01.02.15.04.05",
		// Documented as 20 kHz, but the defect lines fit the geometry only at 20.48 kHz.
		rateHz: 20480, rows: 20480, period: 10 * time.Minute, bearings: 4,
		mechanics: diagnosis.Mechanics{RPM: 2000, Rollers: 16, RollerMM: 8.4, PitchMM: 71.5, ContactAngleDeg: 15.17},
	},
	{
		name: "XJTU-SY", fileName: regexp.MustCompile(`(?i)^(\d{1,6})\.csv$`), header: "horizontal_vibration_signals",
		rateHz: 25600, rows: 32768, period: time.Minute, columns: 2, bearings: 1,
		axes:         []string{"horizontal", "vertical"},
		mechanics:    diagnosis.Mechanics{Rollers: 8, RollerMM: 7.92, PitchMM: 34.55},
		conditionRPM: map[string]float64{"1": 2100, "2": 2250, "3": 2400},
	},
}

// plain is any other folder of WAVs, numbered tables or MAT files, or one such file.
var plain = &layout{
	name: "plain", bearings: 1,
	fileName: regexp.MustCompile(`(?i)^(?:(.*\d.*)\.(?:csv|tsv|txt|dat|lvm|mat)|(.+)\.wav)$`),
}

// searchDepth reaches a bearing's folder from the top of each download.
const searchDepth = 4

// Find returns the recordings at or below path: folders, or the file that it is.
func Find(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the recording: %w", err)
	}
	if info.Mode().IsRegular() {
		return []string{path}, nil
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is a pipe or a device: save the recording as a file first", path)
	}
	found, err := findDataSets(path, searchDepth)
	if err != nil || len(found) > 0 {
		return found, err
	}
	if l, _, err := list(path); err != nil || l != nil {
		return []string{path}, err
	}
	return nil, fmt.Errorf("%s holds no recording: expected PRONOSTIA files (acc_00001.csv), "+
		"IMS files (2004.02.12.10.32.39), WAVs, or numbered tables or MAT files (1.csv); "+
		"one long file is given by its own name", path)
}

func findDataSets(dir string, depth int) ([]string, error) {
	entries, err := visibleEntries(dir)
	if err != nil {
		return nil, err
	}
	if l, _ := recognise(dir, entries); l != nil && l != plain {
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

// file is one part of a recording.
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

// single returns the layout of a file that was given by itself.
func single(path string, info fs.FileInfo) (*layout, []file) {
	if l, files := recognise(filepath.Dir(path), []fs.DirEntry{fs.FileInfoToDirEntry(info)}); l != nil {
		return l, files
	}
	return plain, []file{{path: path}}
}

var digits = regexp.MustCompile(`\d+`)

func padNumber(number string) string { return fmt.Sprintf("%020s", number) }

func recognise(dir string, entries []fs.DirEntry) (*layout, []file) {
	for _, l := range append(slices.Clone(dataSets), plain) {
		var files []file
		for _, entry := range entries {
			if m := l.fileName.FindStringSubmatch(entry.Name()); m != nil && !entry.IsDir() {
				label := cmp.Or(m[1:]...)
				padded := digits.ReplaceAllStringFunc(strings.ToLower(label), padNumber)
				files = append(files, file{path: filepath.Join(dir, entry.Name()), label: label, order: padded})
			}
		}
		slices.SortFunc(files, func(a, b file) int { return cmp.Compare(a.order, b.order) })
		if len(files) > 0 && (l.header == "" || opensWith(files[0].path, l.header)) {
			return l, files
		}
	}
	return nil, nil
}

// withoutStrays keeps the files whose names differ only in their numbers, if those
// are most of them. Failing that, it keeps the WAVs or the tables.
func withoutStrays(files []file) (kept []file, strays []string) {
	// Beside WAVs or tables, these are most often copies of them.
	isCopy := func(f file) bool { return hasExtension(f.path, ".mat") || hasExtension(f.path, ".lvm") }
	if others := slices.DeleteFunc(slices.Clone(files), isCopy); len(others) > 0 {
		files = others
	}
	pattern := func(f file) string { return digits.ReplaceAllString(strings.ToLower(filepath.Base(f.path)), "0") }
	counts, wavs := map[string]int{}, 0
	for _, f := range files {
		counts[pattern(f)]++
		if isWAV(f.path) {
			wavs++
		}
	}
	belongs := func(f file) bool { return isWAV(f.path) == (2*wavs >= len(files)) }
	for usual, count := range counts {
		if 2*count > len(files) {
			belongs = func(f file) bool { return pattern(f) == usual }
		}
	}
	for _, f := range files {
		if belongs(f) {
			kept = append(kept, f)
		} else {
			strays = append(strays, filepath.Base(f.path))
		}
	}
	return kept, strays
}

// times returns when each file was recorded.
func (l *layout) times(files []file, period time.Duration) (times []time.Time, err error) {
	times = make([]time.Time, len(files))
	for i, f := range files {
		if i > 0 && f.order == files[i-1].order {
			return nil, fmt.Errorf("%s and %s are the same snapshot: remove one", files[i-1].path, f.path)
		}
		times[i], err = l.timeOf(f, i, period)
		if err != nil {
			return nil, fmt.Errorf("%s: cannot read the file's name: %w", f.path, err)
		}
	}
	return times, nil
}

func (l *layout) timeOf(f file, index int, period time.Duration) (time.Time, error) {
	switch {
	case l.timeLayout != "":
		return time.Parse(l.timeLayout, f.label)
	case l == plain:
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
