// Package recording reads folders of vibration snapshots: the PRONOSTIA, IMS
// and XJTU-SY data sets as downloaded, and plain numbered tables.
package recording

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"edged/acquire"
)

// Opts overrides what a data set's layout says. Zero values do not.
type Opts struct {
	// Channels picks vibration columns, counted from 1, as one bearing.
	Channels []int
	RateHz   float64
	Period   time.Duration
}

// Limits of what can be read.
const (
	minRows     = 128
	maxChannels = 16
	maxRateHz   = 10e6
	maxPeriod   = 24 * time.Hour
)

// Recording is an acquire.Source that gives one block for each file.
type Recording struct {
	dir      string
	layout   *layout
	files    []file
	times    []time.Time
	period   time.Duration
	retimed  bool
	format   acquire.Format
	bearings []acquire.Bearing
	table    table // as the first file left it
	next     int
	// ahead holds the files from next on that are already parsed.
	ahead, readers []*reader
}

// Open opens the one recording at or below path, and checks its first file.
func Open(path string, opts Opts) (*Recording, error) {
	if !(opts.RateHz >= 0 && opts.RateHz <= maxRateHz) {
		return nil, fmt.Errorf("--rate %g: must be above 0 and at most %g Hz", opts.RateHz, maxRateHz)
	}
	if opts.Period != 0 && (opts.Period < time.Millisecond || opts.Period > maxPeriod) {
		return nil, fmt.Errorf("--period %s: must be from 1ms to 24h", opts.Period)
	}
	dirs, err := Find(path)
	if err != nil {
		return nil, err
	}
	if len(dirs) > 1 {
		return nil, fmt.Errorf("%s holds %d recordings: give one of them, such as %s", path, len(dirs), dirs[0])
	}
	r := &Recording{dir: dirs[0], retimed: opts.Period != 0}
	if r.layout, r.files, err = list(r.dir); err != nil {
		return nil, err
	}
	r.format = acquire.Format{Kind: "recording", RateHz: cmp.Or(opts.RateHz, r.layout.rateHz)}
	if r.format.RateHz == 0 {
		return nil, fmt.Errorf("%s is not a PRONOSTIA, IMS or XJTU-SY folder: give its sample rate with --rate", r.dir)
	}
	if err := r.inspect(opts); err != nil {
		return nil, err
	}
	r.period = cmp.Or(opts.Period, r.layout.period, r.format.SnapshotLength())
	r.times, err = r.layout.times(r.files, r.period)
	return r, err
}

// inspect learns the columns and the length of a snapshot from the first file.
func (r *Recording) inspect(opts Opts) error {
	first := r.files[0].path
	r.table.columns = r.layout.columns
	rows, err := r.table.scan(first, func([][]byte) error { return nil })
	if err != nil {
		return err
	}
	// At another rate, the data set's own length says nothing.
	r.format.SnapshotFrames = rows
	if r.format.RateHz == r.layout.rateHz {
		r.format.SnapshotFrames = r.layout.rows
	}
	if r.format.SnapshotFrames < minRows {
		return fmt.Errorf("%s: %d rows; a snapshot needs at least %d", first, rows, minRows)
	}
	if err := r.chooseChannels(opts.Channels); err != nil {
		return err
	}
	var block acquire.Block
	if err := r.readFile(&r.table, first, &block); err != nil {
		return err
	}
	digest := sha256.New()
	for c, samples := range block.Samples {
		if err := r.checkIsVibration(r.format.Channels[c], samples); err != nil {
			return fmt.Errorf("%s: %w", first, err)
		}
		if err := binary.Write(digest, binary.LittleEndian, samples); err != nil {
			return err
		}
	}
	r.format.Origin = fmt.Sprintf("%s recording %x", r.layout.name, digest.Sum(nil)[:6])
	return nil
}

// checkIsVibration catches the two ways in which a plain table is misread.
func (r *Recording) checkIsVibration(channel int, samples []float64) error {
	if slices.IsSorted(samples) && samples[0] != samples[len(samples)-1] {
		return fmt.Errorf("column %d only rises, like a time or an index: pick the vibration columns with --channels", channel)
	}
	fractional := slices.ContainsFunc(samples, func(x float64) bool { return x != float64(int64(x)) })
	if r.layout == plainTables && r.table.separator == ',' && !fractional && slices.Min(samples) != slices.Max(samples) {
		return fmt.Errorf("column %d holds only whole numbers: its comma may be a decimal mark, or it is not in g; save the values in g with decimal points", channel)
	}
	return nil
}

func (r *Recording) chooseChannels(chosen []int) error {
	available := r.table.columns - r.layout.clockColumns
	perBearing := max(available/r.layout.bearings, 1)
	channels := slices.Sorted(slices.Values(chosen))
	for i, channel := range channels {
		if channel < 1 || channel > available {
			return fmt.Errorf("channel %d: %s has vibration columns 1 to %d", channel, r.dir, available)
		}
		if i > 0 && channel == channels[i-1] {
			return fmt.Errorf("channel %d is given twice", channel)
		}
	}
	groups := [][]int{channels}
	if len(chosen) == 0 {
		for c := range available {
			channels = append(channels, c+1)
		}
		groups = slices.Collect(slices.Chunk(channels, perBearing))
	}
	if len(channels) > maxChannels {
		return fmt.Errorf("%s: %d channels, over the limit of %d: pick some with --channels", r.dir, len(channels), maxChannels)
	}
	r.format.Channels = channels
	for _, group := range groups {
		name := fmt.Sprintf("bearing%d", (group[0]-1)/perBearing+1)
		r.bearings = append(r.bearings, acquire.Bearing{Name: name, Channels: group})
	}
	return nil
}

// Format implements acquire.Source.
func (r *Recording) Format() acquire.Format { return r.format }

// Bearings returns the bearings that the chosen channels belong to.
func (r *Recording) Bearings() []acquire.Bearing { return r.bearings }

// Name returns the data set and the folder, without the rest of the path.
func (r *Recording) Name() string { return r.layout.name + " " + filepath.Base(r.absolute()) }

// Snapshots returns the number of files.
func (r *Recording) Snapshots() int { return len(r.files) }

// StopsShort reports whether the recording is known to end before the failure,
// as the copies in PRONOSTIA's Test_set do.
func (r *Recording) StopsShort() bool {
	return strings.EqualFold(filepath.Base(filepath.Dir(r.absolute())), "Test_set")
}

func (r *Recording) absolute() string {
	dir, _ := filepath.Abs(r.dir) // fails only without a working directory
	return cmp.Or(dir, r.dir)
}
