package waveform

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"edged/acquire"
	"edged/internal/recording"
	"edged/systemd"
)

const (
	// usualFrames are 50 s at 2 kHz, which replay takes as one snapshot.
	usualFrames = 100_000
	// leadUpFrames cover the three usual snapshots that raise an alarm.
	leadUpFrames = 3 * usualFrames
	// A bearing's share of the space holds this many of its largest files at least: its
	// baseline, its first and newest alarm of either stage, and one more.
	leastFiles = 6
	// waitingEach bounds the memory that a stalled disk can take, in captures for each bearing.
	waitingEach = 4
	sampleBytes = 4
	headerBytes = 8192
)

var errStalled = errors.New("the disk has not yet taken the waveforms before it")

// Bearing is one to record, as it stands at the start.
type Bearing struct {
	acquire.Bearing
	Moment
	// Tacho is the channel with its pulses, or 0.
	Tacho int
}

// Opts sets up a Recorder.
type Opts struct {
	StateDir    string
	BudgetBytes int64
	Format      acquire.Format
	Bearings    []Bearing
	Log         *slog.Logger
}

// Recorder holds each bearing's newest samples, and writes captures of them on a
// goroutine of its own. Its methods are for one goroutine, and never wait for the disk.
type Recorder struct {
	opts   Opts
	tracks []*track
	jobs   chan job
	done   chan struct{}
}

type track struct {
	name string
	// channels are the source's numbers. If tacho is not 0, that is the last of them.
	channels []int
	tacho    int
	ring     *ring
	life     int
	schedule *schedule
}

// Result is a capture that is on the disk, or why it is not.
type Result struct {
	Capture Capture
	Err     error
}

type job struct {
	track   *track
	capture Capture
	signal  excerpt
	comment string
	lives   map[string]int
	result  chan Result
}

// NewRecorder goes on from the files that are there. The caller must hold the state folder's store.
func NewRecorder(opts Opts) *Recorder {
	r := &Recorder{opts: opts, jobs: make(chan job, waitingEach*len(opts.Bearings)), done: make(chan struct{})}
	channels := 0
	for _, b := range opts.Bearings {
		channels += len(b.Channels) + min(b.Tacho, 1)
	}
	frames := min(leadUpFrames, max(opts.BudgetBytes/leastFiles/int64(channels)-headerBytes, headerBytes)/sampleBytes)
	for _, b := range opts.Bearings {
		kept, _ := List(opts.StateDir, b.Name) // the writer meets the same error, and logs it
		t := &track{name: b.Name, life: b.Life, schedule: newSchedule(opts.Format.SnapshotLength(), b.Moment, kept)}
		var columns []int
		for column, number := range opts.Format.Channels {
			if slices.Contains(b.Channels, number) {
				t.channels, columns = append(t.channels, number), append(columns, column)
			}
		}
		if column := slices.Index(opts.Format.Channels, b.Tacho); column >= 0 {
			t.channels, columns = append(t.channels, b.Tacho), append(columns, column)
			t.tacho = b.Tacho
		}
		t.ring = newRing(columns, int(frames))
		r.tracks = append(r.tracks, t)
	}
	go r.write(r.lives())
	return r
}

// Close waits for the captures that are not yet written.
func (r *Recorder) Close() {
	close(r.jobs)
	<-r.done
}

// Hear implements monitor.Tap. It does not allocate.
func (r *Recorder) Hear(samples [][]float64, frames int, measured bool) {
	for _, t := range r.tracks {
		t.ring.add(samples, frames, measured)
	}
}

// Note takes the readings of the snapshot that has just been heard, one for each bearing.
func (r *Recorder) Note(moments []Moment) {
	for i, m := range moments {
		r.consider(r.tracks[i], m)
	}
}

func (r *Recorder) consider(t *track, m Moment) {
	t.life = m.Life
	due, refused := t.schedule.take(m)
	if refused {
		r.opts.Log.Info(
			fmt.Sprintf("%s: the stage keeps changing, so to spare the disk no waveform is kept of this change.",
				t.name), systemd.Subject("waveforms of "+t.name))
	}
	for _, c := range due {
		frames := min(usualFrames, r.opts.Format.SnapshotFrames) // only that much is known to be running
		if c.Reason == Stage {
			frames = leadUpFrames
		}
		r.submit(t, c, t.ring.newest(frames), m)
	}
}

// Request captures the newest signal of the bearing at an index. One Result follows.
func (r *Recorder) Request(bearing int, m Moment) (<-chan Result, error) {
	t := r.tracks[bearing]
	signal := t.ring.newest(usualFrames)
	if signal.missed == signal.frames {
		signal.release()
		return nil, fmt.Errorf("no samples of %s have come lately: see `edged status`", t.name)
	}
	c, err := t.schedule.request(m)
	if err != nil {
		signal.release()
		return nil, err
	}
	t.life = m.Life
	return r.submit(t, c, signal, m), nil
}

func (r *Recorder) lives() map[string]int {
	lives := map[string]int{}
	for _, t := range r.tracks {
		lives[t.name] = t.life
	}
	return lives
}

func (r *Recorder) submit(t *track, c Capture, signal excerpt, m Moment) <-chan Result {
	c.Bearing = t.name
	comment := fmt.Sprintf("A %s capture by edged, ending at %s. %s",
		c.Reason, c.Time.Format(time.RFC3339), m.Summary())
	j := job{t, c, signal, comment, r.lives(), make(chan Result, 1)}
	select {
	case r.jobs <- j:
	default:
		r.conclude(j, Result{c, errStalled})
	}
	return j.result
}

func (r *Recorder) write(lives map[string]int) {
	defer close(r.done)
	files := archive{r.opts.StateDir, r.opts.BudgetBytes}
	if err := files.tidy(lives); err != nil {
		r.opts.Log.Warn(fmt.Sprintf("The waveforms cannot be tidied: %v.", err), systemd.Subject(Folder))
	}
	for j := range r.jobs {
		w := recording.Waveform{
			RateHz: r.opts.Format.RateHz, Channels: j.track.channels, Tacho: j.track.tacho,
			Samples: j.signal.pieces, Gaps: j.signal.gaps,
		}
		c, err := files.add(j.capture, w, j.comment, j.lives)
		r.conclude(j, Result{c, err})
	}
}

func (r *Recorder) conclude(j job, result Result) {
	j.signal.release()
	switch c := j.capture; {
	case result.Err != nil:
		j.track.schedule.failed(c)
		r.opts.Log.Warn(fmt.Sprintf("%s: a %s waveform was not kept: %v. Monitoring goes on.",
			c.Bearing, c.Reason, result.Err), systemd.Subject(Folder))
	case c.Reason == Stage && c.isAlarm():
		r.opts.Log.Info(fmt.Sprintf("%s: the waveform that led up to this alarm is in %s.",
			c.Bearing, result.Capture.Path), systemd.Subject("waveforms of "+c.Bearing))
	}
	j.result <- result
}
