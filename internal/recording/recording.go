// Package recording reads recorded vibration: the PRONOSTIA, IMS and XJTU-SY data
// sets as downloaded, and WAVs, tables and MAT files, as one long file or a folder.
package recording

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"edged/acquire"
	"edged/diagnosis"
)

// Opts overrides what the files say. Zero values do not. Its tags are those of the flags.
type Opts struct {
	// Channels picks vibration columns, counted from 1, as one bearing.
	Channels   []int         `kong:"-"`
	RateHz     float64       `name:"rate" placeholder:"HZ" help:"Sample rate, for a file that states none or a resampled data set."`
	Period     time.Duration `placeholder:"10s" help:"Running time that each snapshot stands for."`
	Snapshot   time.Duration `placeholder:"50s" help:"Cut long files into snapshots this long (default: 50s; in a folder of short files, each file)."`
	Scale      float64       `placeholder:"G" help:"The g in a WAV's full scale, or in one unit of a table or a MAT file."`
	IgnoreTime bool          `help:"Take a table's rows as evenly spaced at --rate, whatever its time column says."`
	// Tacho is the column with a tachometer's pulses, counted likewise.
	Tacho int `kong:"-"`
	// Log, if set, hears how the files are read, and what is left out.
	Log *slog.Logger `kong:"-"`
}

// Limits of what can be read.
const (
	minFrames   = 128
	maxChannels = 16
	minRateHz   = 1
	maxRateHz   = 10e6
	maxPeriod   = 24 * time.Hour
	// maxSnapshotSamples counts those of all channels.
	maxSnapshotSamples = 20_000_000
)

func (o Opts) check() error {
	switch {
	case o.RateHz != 0 && !(o.RateHz >= minRateHz && o.RateHz <= maxRateHz):
		return fmt.Errorf("--rate %g: must be from %d to %.0f Hz", o.RateHz, minRateHz, maxRateHz)
	case o.Period != 0 && (o.Period < time.Millisecond || o.Period > maxPeriod):
		return fmt.Errorf("--period %s: must be from 1ms to 24h", o.Period)
	case !(o.Scale >= 0 && o.Scale <= maxG):
		return fmt.Errorf("--scale %g: must be above 0 and at most %.0f", o.Scale, maxG)
	}
	return nil
}

func tooShort(path string, frames int) error {
	return fmt.Errorf("%s: %d rows of samples; at least %d are needed", path, frames, minFrames)
}

// Recording is an acquire.Source. Each block is one whole snapshot, unless a time
// column has gaps in it.
type Recording struct {
	path      string
	opts      Opts
	layout    *layout
	files     []file
	form      form
	contents  contents
	choice    choice
	format    acquire.Format
	bearings  []acquire.Bearing
	snapshots snapshots
	warnings  *warnings
}

// snapshots is one way to make snapshots of files.
type snapshots interface {
	// begin sets the format's SnapshotFrames, and returns the first one's samples.
	begin() (*acquire.Block, error)
	count() int
	skip(snapshots int64)
	read(ctx context.Context, b *acquire.Block) error
	close()
}

// Open opens the one recording at or below path, and checks its first snapshot.
func Open(path string, opts Opts) (*Recording, error) {
	r, err := locate(path, opts)
	if err != nil {
		return nil, err
	}
	if err := r.learnSnapshot(); err != nil {
		return nil, err
	}
	r.tellForm(fmt.Sprintf(" in snapshots of %s", r.format.SnapshotLength()))
	return r, nil
}

// locate finds a recording's files, and learns their form.
func locate(path string, opts Opts) (*Recording, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	found, err := Find(path)
	if err != nil {
		return nil, err
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%s holds %d recordings: give one of them, such as %s", path, len(found), found[0])
	}
	r := &Recording{path: found[0], opts: opts, warnings: newWarnings(opts.Log)}
	r.format.Kind = acquire.Recorded
	if err := r.findFiles(); err != nil {
		return nil, err
	}
	return r, r.learnForm()
}

func (r *Recording) findFiles() error {
	info, err := os.Stat(r.path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		r.layout, r.files, err = list(r.path)
	} else {
		r.layout, r.files = single(r.path, info)
	}
	if err != nil {
		return err
	}
	r.snapshots = &wholeFiles{Recording: r}
	if r.layout != plain {
		if r.opts.Snapshot != 0 {
			return fmt.Errorf("--snapshot: each file of %s is one snapshot already", r.layout.name)
		}
		return nil
	}
	if !info.IsDir() || r.opts.Snapshot != 0 {
		r.snapshots = &cutFiles{Recording: r}
	}
	var strays []string
	r.files, strays = withoutStrays(r.files)
	if len(strays) > 0 {
		r.warnings.say(slog.LevelWarn, "Files that are not named like the other %d are left out: %.300s.",
			len(r.files), strings.Join(strays, ", "))
	}
	return nil
}

// learnForm takes the channels and the rate from the first file.
func (r *Recording) learnForm() (err error) {
	first := r.files[0].path
	if r.layout == plain {
		r.form, err = surveyFile(first, r.opts.IgnoreTime)
	} else {
		r.form, err = dataSetForm(first, r.layout)
	}
	if err != nil {
		return err
	}
	if wav, ok := r.form.(*wavForm); ok && r.opts.Scale == 0 && wav.statedG == 0 {
		r.warnings.say(slog.LevelWarn, "A WAV does not say what its full scale is in g. "+
			"Levels in g, and so stops, are right only with --scale.")
	}
	tacho := r.opts.Tacho
	if tacho != 0 {
		tacho = r.form.markTacho(tacho)
	}
	r.contents = r.form.describe()
	if err := r.chooseChannels(r.opts.Channels); err != nil {
		return err
	}
	if err := r.addTacho(tacho); err != nil {
		return err
	}
	r.choice, err = r.form.choose(r.format.Channels, r.opts.Scale)
	if err != nil {
		return err
	}
	return r.chooseRate(r.choice.rateHz)
}

// tellForm logs how a plain file is read.
func (r *Recording) tellForm(cutting string) {
	if r.layout != plain {
		return
	}
	r.warnings.say(slog.LevelInfo, "Reading %s at %g Hz%s: %s.", r.path, r.format.RateHz, cutting, r.choice.values)
	if r.choice.assumesG {
		// Without gravity in them, no values can tell the two apart.
		r.warnings.say(slog.LevelWarn, "The file names no unit. Is it g? If it is m/s², every level reads "+
			"9.8 times too high: give --scale 0.10197. For g, --scale 1 ends this warning.")
	}
	if len(r.opts.Channels) == 0 && len(r.contents.leftOut) > 0 {
		r.warnings.say(slog.LevelWarn, "Left out: %s. To read other channels, give --channels.",
			listOf(r.contents.leftOut))
	}
	if r.choice.rpm > 0 {
		r.warnings.say(slog.LevelInfo, "The file gives a shaft speed of %.5g rpm.", r.choice.rpm)
	}
}

// listOf joins the first few items of a list.
func listOf(items []string) string {
	if more := len(items) - maxChannels; more > 0 {
		return fmt.Sprintf("%s; and %d more", strings.Join(items[:maxChannels], "; "), more)
	}
	return strings.Join(items, "; ")
}

// learnSnapshot settles the length of a snapshot, and identifies the recording by its first.
func (r *Recording) learnSnapshot() error {
	first, err := r.snapshots.begin()
	if errors.Is(err, errLongFiles) {
		r.snapshots = &cutFiles{Recording: r}
		first, err = r.snapshots.begin()
	}
	if err != nil {
		return err
	}
	digest := sha256.New()
	for _, samples := range first.Samples[:r.accelerometers()] {
		if err := binary.Write(digest, binary.LittleEndian, samples); err != nil {
			return err
		}
	}
	r.format.Origin = fmt.Sprintf("%s recording %x", r.layout.name, digest.Sum(nil)[:6])
	return nil
}

// chooseRate takes the rate that the files state, which is 0 if they do not.
func (r *Recording) chooseRate(stated float64) error {
	r.format.RateHz = cmp.Or(r.opts.RateHz, stated)
	switch first := r.files[0].path; {
	case r.format.RateHz == 0:
		return fmt.Errorf("%s states no sample rate, and has no time column in a known unit, such as \"Time (ms)\": "+
			"give its sample rate with --rate", first)
	case !(r.format.RateHz >= minRateHz && r.format.RateHz <= maxRateHz):
		return fmt.Errorf("%s gives a rate of %g Hz, not one from %d to %.0f Hz: if that is wrong, give --rate",
			first, stated, minRateHz, maxRateHz)
	case r.layout == plain && stated != 0 && math.Abs(r.format.RateHz/stated-1) > rateTolerance:
		r.warnings.say(slog.LevelWarn, "--rate %g overrides the %g Hz that %s gives.", r.format.RateHz, stated, first)
	}
	return nil
}

// period is the running time that one snapshot stands for.
func (r *Recording) period() time.Duration {
	return cmp.Or(r.opts.Period, r.layout.period, r.format.SnapshotLength())
}

func (r *Recording) warn(format string, args ...any) { r.warnings.sparing(format, args...) }

func (r *Recording) chooseChannels(chosen []int) error {
	available := len(r.contents.names)
	perBearing := max(available/r.layout.bearings, 1)
	channels := slices.Sorted(slices.Values(chosen))
	for i, channel := range channels {
		if channel < 1 || channel > available {
			return fmt.Errorf("channel %d: %s has vibration columns 1 to %d", channel, r.path, available)
		}
		if i > 0 && channel == channels[i-1] {
			return fmt.Errorf("channel %d is given twice", channel)
		}
	}
	groups := [][]int{channels}
	if len(chosen) == 0 {
		channels = r.contents.usual
		groups = slices.Collect(slices.Chunk(channels, perBearing))
	}
	if len(channels) == 0 {
		return fmt.Errorf("%s holds no acceleration: %s. If one is misnamed, pick it with --channels",
			r.path, listOf(r.contents.leftOut))
	}
	if len(channels) > maxChannels {
		return fmt.Errorf("%s: %d channels, over the limit of %d: pick some with --channels",
			r.path, len(channels), maxChannels)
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

// Skip implements acquire.Source.
func (r *Recording) Skip(snapshots int64) { r.snapshots.skip(snapshots) }

// Read implements acquire.Source.
func (r *Recording) Read(ctx context.Context, b *acquire.Block) error {
	r.warnings.introduce()
	err := r.snapshots.read(ctx, b)
	if err == nil && r.layout == plain {
		for c, samples := range b.Samples {
			b.Checks[c].Fault = dropout(samples, r.format.SnapshotFrames, r.format.RateHz)
		}
		clear(b.Checks[r.accelerometers():]) // pulses may clip, or stand still
	}
	return err
}

// HoldLog keeps what the recording has to say back, until release is called.
func (r *Recording) HoldLog() (release func()) { return r.warnings.hold() }

// Close releases the file that is being read.
func (r *Recording) Close() error {
	r.snapshots.close()
	r.warnings.conclude()
	return nil
}

// Bearings returns the bearings that the chosen channels belong to.
func (r *Recording) Bearings() []acquire.Bearing { return r.bearings }

var conditionInName = regexp.MustCompile(`(?i)^bearing(\d)_\d`)

// Mechanics returns what is published of a data set's rig, or the speed that a file states.
// The speed is 0 if neither the file nor the name of the bearing's folder tells it.
func (r *Recording) Mechanics() diagnosis.Mechanics {
	m := r.layout.mechanics
	if len(r.format.Tachos) > 0 {
		m.TachoChannel = r.format.Tachos[0]
	}
	if stated := (diagnosis.Mechanics{RPM: r.choice.rpm}); stated.Check() == nil {
		m.RPM = cmp.Or(m.RPM, stated.RPM)
	}
	dir := filepath.Dir(absolute(r.files[0].path))
	if named := conditionInName.FindStringSubmatch(filepath.Base(dir)); named != nil {
		m.RPM = cmp.Or(m.RPM, r.layout.conditionRPM[named[1]])
	}
	return m
}

// Name returns the data set and the folder or file, without the rest of the path.
func (r *Recording) Name() string { return r.layout.name + " " + filepath.Base(absolute(r.path)) }

// Snapshots returns their number, or 0 for files that are cut as they are read.
func (r *Recording) Snapshots() int { return r.snapshots.count() }

// StopsShort reports whether the recording is known to end before the failure,
// as the copies in PRONOSTIA's Test_set do.
func (r *Recording) StopsShort() bool {
	return strings.EqualFold(filepath.Base(filepath.Dir(absolute(r.path))), "Test_set")
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // fails only without a working directory
	return cmp.Or(whole, path)
}
