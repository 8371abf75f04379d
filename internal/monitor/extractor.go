// Package monitor is the one path from samples to readings, for the daemon,
// replays and training alike. It has two halves: an Extractor turns blocks
// into each snapshot's Features, and a Bearing turns Features into a Reading.
package monitor

import (
	"cmp"
	"slices"
	"time"

	"edged/acquire"
	"edged/dsp"
	"edged/health"
	"edged/motion"
)

// A long snapshot can spare its last moment for the work on its envelopes. That is longer than a source's block.
const longSnapshot, leadSeconds = 10 * time.Second, 0.25

// Features is what a snapshot showed on every channel of a source.
type Features struct {
	health.Snapshot
	// End and Unobserved are as in acquire.Stamp.
	End        time.Time
	Unobserved time.Duration
	Sampling   Sampling
	// BiasV holds the sensors' bias by channel number, where it is measured.
	BiasV map[int]float64
	// PeakG holds the largest acceleration by channel number.
	PeakG map[int]float64
	// Envelopes has those of the bearings whose geometry the Extractor was given.
	Envelopes map[Listener][]*dsp.EnvelopeSpectrum
	// Motions holds how each of those that it was given moved.
	Motions map[string]Motion
	// ClockSynced says whether End can be trusted, and is nil for a recording.
	ClockSynced *bool
	// Arrived is when the snapshot's last sample was at hand.
	Arrived time.Time
}

// Listener is one channel of one bearing. Bearings may share a channel, but not
// its envelope, whose resolution suits the geometry.
type Listener struct {
	Bearing string
	Channel int
}

// Motion is one bearing's within a snapshot.
type Motion struct {
	motion.Summary
	// Turns counts its revolutions, and is 0 without a speed.
	Turns float64
	// EnvelopeRPM is the speed that its envelopes were resampled to, or 0.
	EnvelopeRPM float64
	// Channels and PeakG are of the moving frames, and nil if the whole snapshot is measured.
	Channels []health.Channel
	PeakG    map[int]float64
}

// of returns the part of the snapshot that is about one bearing.
func (f *Features) of(bearing Settings) health.Snapshot {
	s, m := f.Snapshot, f.Motions[bearing.Name]
	s.Channels, s.Motion, s.LinesKnown = m.Channels, m.Summary, bearing.Mechanics.HasLines()
	for _, c := range f.Channels {
		if m.Channels == nil && slices.Contains(bearing.Channels, c.Number) {
			s.Channels = append(s.Channels, c)
		}
	}
	return s
}

// Tap hears the signal as the spectra do, with the converter's droop undone.
type Tap interface {
	// Hear gets a slice for each channel, or nil for a long gap. Frames that bridge a short one are not measured.
	Hear(samples [][]float64, frames int, measured bool)
}

// Extractor accumulates spectra in place as blocks arrive, and cuts them into
// snapshots by counting frames, missed ones too.
type Extractor struct {
	// Tap may be nil.
	Tap Tap
	// Reports returns what each speed topic has reported since the last call. It may be nil.
	Reports func(now time.Time) map[string][]motion.Report
	// NearEnd is called just before a long snapshot ends. It may be nil.
	NearEnd func()

	format    acquire.Format
	take      func(*Features) error
	channels  []channel
	followers []follower
	segments  int // in a snapshot without gaps
	// cutoff is the frame at which the envelopes are made. In a long snapshot, that is before a reading waits.
	cutoff  int
	reports map[string][]motion.Report
	// unbroken is true while the newest frames are samples, and not a long gap.
	unbroken bool
	heard    [][]float64
	tally
}

// tally describes the snapshot under way.
type tally struct {
	frames, sampled, bridged int
	gap, longestGap          int
	outage                   string
	link                     acquire.Link
}

type channel struct {
	bridge    dsp.Bridge
	equaliser *dsp.FIR // nil if there is no droop
	// A channel has either a sensor or a tachometer.
	sensor       *motion.Channel
	tachometer   *motion.Tachometer
	demodulators []demodulator
	// check sums up the snapshot under way; its Clipped counts frames.
	check          acquire.Check
	gap, equalised []float64
}

// NewExtractor returns an Extractor that gives each snapshot to take, to keep.
// Only the bearings that it is given can be diagnosed, and followed through their slews.
func NewExtractor(format acquire.Format, take func(*Features) error, bearings ...Settings) *Extractor {
	segment := dsp.SegmentLength(format.SnapshotFrames)
	e := &Extractor{format: format, take: take, segments: 2*format.SnapshotFrames/segment - 1,
		heard: make([][]float64, len(format.Channels)), cutoff: format.SnapshotFrames}
	if format.SnapshotLength() >= longSnapshot {
		e.cutoff -= int(leadSeconds * format.RateHz)
	}
	for _, number := range format.Channels {
		c := channel{gap: make([]float64, dsp.MaxBridged)}
		if slices.Contains(format.Tachos, number) {
			c.tachometer = new(motion.Tachometer)
		} else {
			c.sensor = motion.NewChannel(format.SnapshotFrames, format.RateHz)
		}
		if format.Equaliser != nil && c.sensor != nil {
			c.equaliser = dsp.NewFIR(format.Equaliser)
		}
		e.channels = append(e.channels, c)
	}
	for _, b := range bearings {
		e.follow(b)
	}
	return e
}

// Add takes the next block. It allocates only for a snapshot's results.
func (e *Extractor) Add(b *acquire.Block) error {
	e.link.Add(b.Link)
	if b.Missed > 0 {
		if err := e.addGap(b); err != nil {
			return err
		}
	}
	return e.advance(b, b.Frames(), func(from, to int) {
		for i := range e.channels {
			c := &e.channels[i]
			e.heard[i] = c.add(b.Samples[i][from:to])
			c.note(b.Checks[i], to-from)
		}
		for _, f := range e.followers {
			f.Advance()
		}
		e.tap(e.heard, to-from, true)
		e.sampled, e.gap, e.unbroken = e.sampled+to-from, 0, true
	})
}

// addGap bridges a short gap: a segment that restarted at every missed sample
// would never complete.
func (e *Extractor) addGap(b *acquire.Block) error {
	e.unbroken = e.unbroken && b.Missed <= dsp.MaxBridged && b.Frames() > 0
	for i := range e.channels {
		if c := &e.channels[i]; e.unbroken {
			c.bridge.Fill(c.gap[:b.Missed], b.Samples[i])
		}
	}
	return e.advance(b, b.Missed, func(from, to int) {
		e.gap += to - from
		e.longestGap, e.outage = max(e.longestGap, e.gap), cmp.Or(b.Outage, e.outage)
		if !e.unbroken {
			for i := range e.channels {
				e.channels[i].skip(to - from)
			}
			e.tap(nil, to-from, false)
			return
		}
		for i := range e.channels {
			e.heard[i] = e.channels[i].add(e.channels[i].gap[from:to])
		}
		e.bridged += to - from
		e.tap(e.heard, to-from, false)
	})
}

func (e *Extractor) tap(samples [][]float64, frames int, measured bool) {
	if e.Tap != nil {
		e.Tap.Hear(samples, frames, measured)
	}
}

// advance moves on by frames, calling add for the part of them in each snapshot.
func (e *Extractor) advance(b *acquire.Block, frames int, add func(from, to int)) error {
	for from := 0; from < frames; {
		next := e.format.SnapshotFrames
		if e.frames < e.cutoff {
			next = e.cutoff
		}
		n := min(frames-from, next-e.frames)
		add(from, from+n)
		from += n
		e.frames += n
		if e.frames == e.cutoff {
			e.cutOff(b.Arrived)
		}
		if e.frames == e.format.SnapshotFrames {
			err := e.take(e.finish(b))
			e.reset() // only now, since clearing the spectra would hold the reading up
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// add returns the samples as the spectra got them.
func (c *channel) add(samples []float64) []float64 {
	c.bridge.Add(samples)
	if c.equaliser != nil {
		c.equalised = c.equaliser.Filter(c.equalised[:0], samples)
		samples = c.equalised
	}
	if c.tachometer != nil {
		c.tachometer.Add(samples)
		return samples
	}
	c.sensor.Add(samples)
	for _, d := range c.demodulators {
		d.Add(samples)
	}
	return samples
}

func (c *channel) skip(frames int) {
	if c.tachometer != nil {
		c.tachometer.Skip(frames)
		return
	}
	c.sensor.Skip(frames)
	for _, d := range c.demodulators {
		d.Skip(frames)
	}
}

func (c *channel) note(check acquire.Check, frames int) {
	check.Clipped = c.check.Clipped + check.Clipped*float64(frames)
	check.Fault = cmp.Or(check.Fault, c.check.Fault) // the latest knows most: a bias takes time to show
	c.check = check
}

func (e *Extractor) finish(b *acquire.Block) *Features {
	f := &Features{
		End: cmp.Or(b.Stamp.End, b.Arrived), Unobserved: b.Stamp.Unobserved, Arrived: b.Arrived,
		BiasV: map[int]float64{}, PeakG: map[int]float64{}, Envelopes: map[Listener][]*dsp.EnvelopeSpectrum{},
	}
	f.Span = b.Stamp.Span
	if b.Stamp.End.IsZero() {
		f.Span = e.format.SnapshotLength()
	}
	f.BinHz = e.format.RateHz / float64(dsp.SegmentLength(e.format.SnapshotFrames))
	sampled := float64(e.sampled) / float64(e.frames)
	f.Bridged, f.Outage = float64(e.bridged)/float64(e.frames), e.outage
	f.Sampling = Sampling{
		MissedSamples: e.frames - e.sampled, LongestGapMS: 1000 * float64(e.longestGap) / e.format.RateHz,
		CRCErrors: e.link.CRCErrors, ADCResets: e.link.Resets,
	}
	if e.link.ClockHz > 0 {
		f.Sampling.SampleRateHz = new(sampled * e.link.ClockHz)
	}
	for i, number := range e.format.Channels {
		c := &e.channels[i]
		if c.sensor == nil {
			continue
		}
		f.Coverage = min(sampled, float64(c.sensor.Welch.Segments())/float64(e.segments))
		whole := c.sensor.Whole()
		f.Channels = append(f.Channels, withFigures(e.checked(i), whole))
		f.PeakG[number] = whole.Peak
		if c.check.HasBias {
			f.BiasV[number] = c.check.BiasV
		}
	}
	e.addMotions(f)
	return f
}

// checked returns enough of a sensor's channel to tell whether it works.
func (e *Extractor) checked(i int) health.Channel {
	c, number := &e.channels[i], e.format.Channels[i]
	return health.Channel{
		Number: number, RMS: c.sensor.Level.RMS(), Clipped: c.check.Clipped / float64(max(e.sampled, 1)),
		Fault: c.check.Fault, SilentBelowG: e.format.Sensors[number].SilentBelowG,
	}
}

func withFigures(c health.Channel, f motion.Figures) health.Channel {
	c.PSD, c.RMS, c.QuietestRMS, c.SteadyRMS, c.Kurtosis = f.PSD, f.RMS, f.QuietestRMS, f.SteadyRMS, f.Kurtosis
	return c
}

func (e *Extractor) reset() {
	for i := range e.channels {
		c := &e.channels[i]
		c.check = acquire.Check{}
		for _, d := range c.demodulators {
			d.Reset()
		}
		if c.sensor != nil {
			c.sensor.Reset()
		} else {
			c.tachometer.Reset()
		}
	}
	e.tally = tally{}
}
