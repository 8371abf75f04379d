package recording

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"edged/acquire"
)

const (
	// usualSnapshot is the daemon's.
	usualSnapshot = 50 * time.Second
	// mostUsualFrames keeps a fast recording's snapshots small.
	mostUsualFrames = 1_000_000
	// A snapshot that a jump cuts short is kept if this much of it was sampled.
	leastKept = 0.75
	// maxPause is longer than any bearing's life, so such a jump is a clock being set.
	maxPause = 20 * 365 * day
)

// cutFiles cuts long files into snapshots. None spans two files.
type cutFiles struct {
	*Recording
	decoder decoder
	// file is the one being read, if isOpen, or else the next.
	file   int
	isOpen bool
	// origin is when that file began, and position counts its frames, missed ones too.
	origin   time.Time
	position int64
	// end is that of the latest snapshot, and unseen the time since that none covers.
	end    time.Time
	unseen time.Duration
	// taken counts the snapshots so far, of which the first toSkip are not given.
	taken, toSkip int64

	// snapshot holds the samples without the gaps, and runs the parts not yet given.
	snapshot acquire.Block
	runs     []run
}

// run is the frames from one gap to the next.
type run struct{ missed, from, to int }

// begin settles the length of a snapshot, and returns the first.
func (c *cutFiles) begin() (_ *acquire.Block, err error) {
	frames := math.Round(c.opts.Snapshot.Seconds() * c.format.RateHz)
	if most := maxSnapshotSamples / len(c.format.Channels); c.opts.Snapshot == 0 {
		c.format.SnapshotFrames, err = c.fittingFrames()
		if err != nil {
			return nil, err
		}
	} else if frames >= minFrames && frames <= float64(most) {
		c.format.SnapshotFrames = int(frames)
	} else {
		return nil, fmt.Errorf("--snapshot %s: that is %.0f samples at %g Hz, and must be %d to %d",
			c.opts.Snapshot, frames, c.format.RateHz, minFrames, most)
	}
	quiet := *c.Recording
	quiet.warnings = newWarnings(nil)
	trial := cutFiles{Recording: &quiet, decoder: c.form.newDecoder(silent)}
	defer trial.close()
	err = trial.fill(context.Background())
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf("%s has no stretch that fills a snapshot of %s: give a shorter --snapshot, "+
			"or look at one file as a whole with `edged analyze`", c.path, c.format.SnapshotLength())
	}
	c.decoder = c.form.newDecoder(c.warn)
	return &trial.snapshot, err
}

// usualFrames is 50 s, or else the longest of 20 s, 10 s, 5 s, 2 s and so on that is not too many.
func usualFrames(rateHz float64) int {
	seconds := usualSnapshot.Seconds()
	for i := 0; math.Round(seconds*rateHz) > mostUsualFrames; i++ {
		seconds /= [...]float64{2.5, 2, 2}[i%3]
	}
	return max(int(math.Round(seconds*rateHz)), minFrames)
}

// fittingFrames is the usual number, unless the file is shorter or has a logger's equal bursts.
func (c *cutFiles) fittingFrames() (int, error) {
	usual := usualFrames(c.format.RateHz)
	d, path := c.form.newDecoder(silent), c.files[0].path
	if err := d.open(path); err != nil {
		return 0, err
	}
	defer d.close()
	var b acquire.Block
	for covered, burst := 0, 0; covered < usual || burst > 0; {
		b.Empty(len(c.format.Channels), 0)
		err := d.read(&b, max(usual-covered, 2*burst))
		jump, ended := asGap(err), errors.Is(err, io.EOF)
		switch {
		case err == nil:
			return usual, nil
		case jump == nil && !ended:
			return 0, err
		case burst > 0 && math.Abs(float64(b.Frames()-burst)) <= 0.01*float64(burst):
			return burst, nil
		case ended && covered+b.Frames() < minFrames:
			return 0, tooShort(path, b.Frames())
		case ended:
			return min(covered+b.Frames(), usual), nil
		}
		burst = 0
		if covered == 0 && b.Frames() >= minFrames && jump.frames >= b.Frames() {
			burst = b.Frames()
		}
		covered += b.Frames() + jump.frames
	}
	return usual, nil
}

func (*cutFiles) count() int             { return 0 }
func (c *cutFiles) skip(snapshots int64) { c.toSkip = snapshots }

func (c *cutFiles) close() {
	if c.isOpen {
		c.decoder.close()
		c.isOpen = false
	}
}

// read gives a snapshot as one block, or as one for each run. All have its stamp.
func (c *cutFiles) read(ctx context.Context, b *acquire.Block) error {
	for len(c.runs) == 0 || c.taken <= c.toSkip {
		if err := c.fill(ctx); err != nil {
			return err
		}
	}
	next := c.runs[0]
	b.Reset(len(c.format.Channels), next.to-next.from)
	for i, samples := range c.snapshot.Samples {
		copy(b.Samples[i], samples[next.from:next.to])
	}
	copy(b.Checks, c.snapshot.Checks)
	b.Missed, b.Stamp, c.runs = next.missed, c.snapshot.Stamp, c.runs[1:]
	return nil
}

// fill reads the next whole snapshot.
func (c *cutFiles) fill(ctx context.Context) error {
	for ctx.Err() == nil {
		if !c.isOpen {
			if c.file == len(c.files) {
				return io.EOF
			}
			if err := c.decoder.open(c.files[c.file].path); err != nil {
				return err
			}
			c.isOpen, c.position = true, 0
		}
		isFirst := c.position == 0
		covered, err := c.gather()
		jump := asGap(err)
		if err != nil && jump == nil && !errors.Is(err, io.EOF) {
			return err
		}
		if isFirst {
			if err := c.placeFile(); err != nil {
				return err
			}
		}
		if whole, err := c.settle(covered, jump, err == nil); whole || err != nil {
			return err
		}
	}
	return ctx.Err()
}

// gather reads until the snapshot is whole, the file ends or a jump passes the
// snapshot's end. It returns the frames covered before that, missed ones too.
func (c *cutFiles) gather() (covered int, err error) {
	want := c.format.SnapshotFrames
	c.snapshot.Empty(len(c.format.Channels), want)
	c.runs = c.runs[:0]
	for missed := 0; ; {
		from := c.snapshot.Frames()
		err := c.decoder.read(&c.snapshot, from+want-covered-missed)
		c.runs = append(c.runs, run{missed, from, c.snapshot.Frames()})
		covered += missed + c.snapshot.Frames() - from
		jump := asGap(err)
		if jump == nil {
			return covered, err
		}
		c.warn("%v (%s)", jump, c.length(int64(jump.frames)))
		missed = jump.frames
		if covered == 0 || covered+missed >= want {
			return covered, err
		}
	}
}

// placeFile times a file by its own dates, or else lets it follow the one before.
func (c *cutFiles) placeFile() error {
	follows := c.end.Add(c.unseen)
	c.origin = c.decoder.start()
	switch {
	case c.file == 0 && c.origin.IsZero():
		c.origin = time.Unix(0, 0).UTC()
	case c.file == 0:
	case c.origin.IsZero():
		c.origin = follows
	case c.origin.Before(follows.Add(-c.format.SnapshotLength())):
		return fmt.Errorf("%s starts at %s, before the end of %s: name the files so that they sort by time",
			c.files[c.file].path, c.origin.Format(time.DateTime), c.files[c.file-1].path)
	default:
		c.unseen += max(c.origin.Sub(follows), 0)
	}
	if c.file == 0 {
		c.end = c.origin
	}
	return nil
}

// settle stamps what was gathered, or else leaves it out and says so.
func (c *cutFiles) settle(covered int, jump *gap, filled bool) (whole bool, err error) {
	want := c.format.SnapshotFrames
	sampled := c.snapshot.Frames()
	passed := int64(covered)
	if jump != nil {
		passed += int64(jump.frames)
		if float64(c.position+passed)/c.format.RateHz > maxPause.Seconds() {
			return false, fmt.Errorf("%w, which is over 20 years; "+
				"if the clock was set meanwhile, give --ignore-time and --rate", jump)
		}
	}
	whole = filled || jump != nil && float64(sampled) >= leastKept*float64(want)
	if whole {
		if covered < want {
			c.runs = append(c.runs, run{want - covered, sampled, sampled})
		}
		c.stamp()
		c.position, passed = c.position+int64(want), passed-int64(want)
	} else {
		c.runs = c.runs[:0]
	}
	c.position, c.unseen = c.position+passed, c.unseen+c.length(passed)
	switch {
	case !whole && jump == nil:
		if sampled > 0 {
			warn := c.warn
			if c.file == len(c.files)-1 {
				warn = c.warnings.always
			}
			warn("%s: the last %s (%d samples) do not fill a snapshot of %s, and are left out",
				c.decoder.where(), c.length(int64(covered)), sampled, c.format.SnapshotLength())
		}
		c.close()
		c.file++
	case !whole && sampled > 0:
		c.warn("%s: the %d samples before this jump do not fill a snapshot, and are left out", jump.where, sampled)
	}
	return whole, nil
}

func (c *cutFiles) stamp() {
	end := c.origin.Add(c.length(c.position + int64(c.format.SnapshotFrames)))
	stamp := acquire.Stamp{End: end, Span: c.period(), Unobserved: c.unseen}
	c.taken, c.end, c.unseen = c.taken+1, stamp.End, 0
	// A period from the user overrides the spacing, as it does for dated files.
	if c.opts.Period != 0 {
		stamp.Unobserved = 0
		if c.decoder.start().IsZero() {
			stamp.End = sinceEpoch(c.taken, c.opts.Period)
		}
	}
	c.snapshot.Stamp = stamp
}

func (r *Recording) length(frames int64) time.Duration {
	return time.Duration(math.Round(float64(frames) / r.format.RateHz * float64(time.Second)))
}
