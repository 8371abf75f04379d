package motion

import (
	"cmp"
	"math"
	"slices"

	"edged/diagnosis"
	"edged/dsp"
)

const (
	// A frame is at rest, whatever its tones, if its broadband RMS is this many times under the snapshot's
	// loud frames and under the stop threshold too, or else by the larger ratio.
	quietRatio, silentRatio = 5, 10
	// A knock reaches this many frames. A slew has more.
	knockFrames = 2
	// Backlash, brakes and most of a ramp lie within this many seconds of a rest.
	guardSeconds = 1.5
	// Fewer frames give no spectrum to judge by.
	fewestMeasured = 3
	// heardLines of a frame are matched. Noise has many that are weaker than clearLine.
	heardLines, clearLine = 16, 7
	// A tachometer that should have given so many pulses at the slowest speed, and gave none, says 0.
	missedPulses, slowestShare = 4, 0.2
)

// RollingRatio is how far under the stop threshold a turning bearing's broadband RMS can be.
const RollingRatio = 3

// Opts describes one bearing to a Follower.
type Opts struct {
	Channels []*Channel
	// Tachometer may be nil.
	Tachometer    *Tachometer
	Mechanics     diagnosis.Mechanics
	StoppedBelowG float64
}

// Follower follows one bearing's motion through a snapshot.
type Follower struct {
	Opts
	grid
	// heard holds the speeds that the drive's lines gave, for the frames so far.
	heard []float64
	joint []float64
	lines []dsp.Line
}

// NewFollower returns one that is at the start of a snapshot.
func NewFollower(o Opts) *Follower {
	g := o.Channels[0].grid
	return &Follower{Opts: o, grid: g, heard: make([]float64, 0, g.count), joint: make([]float64, g.segment/2)}
}

// Advance listens to the frames that the channels have finished, so that little is left for Take.
func (f *Follower) Advance() { f.listen(f.Channels[0].finished()) }

func (f *Follower) listen(frames int) {
	for k := len(f.heard); k < frames; k++ {
		rpm := math.NaN()
		if f.Mechanics.HasLines() && f.join(k) {
			f.lines = dsp.AppendLines(f.lines[:0], f.joint, heardLines, clearLine)
			// A damaged bearing's harmonics are many and weak, so a line counts only by what it has to spare.
			for i := range f.lines {
				f.lines[i].Prominence -= math.Log(clearLine - 1)
			}
			rpm = cmp.Or(f.Mechanics.RPMOf(f.lines, f.binHz()), rpm)
		}
		// Where nothing rolls, lines that fit are another machine's, unless they fit the usual speed.
		if f.count > 1 && !f.rolls(k) && math.Abs(rpm/f.Mechanics.RPM-1) > variedSpread {
			rpm = math.NaN()
		}
		f.heard = append(f.heard, rpm)
	}
}

func (f *Follower) rolls(k int) bool {
	least := f.StoppedBelowG / RollingRatio
	return slices.ContainsFunc(f.Channels, func(c *Channel) bool {
		return c.frames[k].broadband > least*least*float64(c.frames[k].segments)
	})
}

// join adds up a frame's spectra, each at the same level, so that a faulty channel cannot drown the
// others. It reports whether there is anything to hear.
func (f *Follower) join(k int) (loud bool) {
	clear(f.joint)
	for _, c := range f.Channels {
		if c.frames == nil {
			for i, power := range c.PSD() {
				f.joint[i] += power
			}
			loud = true
		} else if frame := &c.frames[k]; frame.broadband > 0 && frame.level.RMS() >= f.StoppedBelowG/2 {
			for i, power := range frame.psd {
				f.joint[i] += float64(power) / frame.broadband
			}
			loud = true
		}
	}
	return loud
}

// guard returns the frames at each end of a slew that are not measured.
func (g grid) guard() int { return int(math.Ceil(guardSeconds * g.rateHz / float64(g.length))) }

// stretch is the frames from one up to another.
type stretch struct{ from, to int }

// levels returns each frame's RMS and broadband RMS in the loudest channel that works, or NaN for one in a gap.
func (f *Follower) levels(working []bool) (rms, broadband []float64) {
	rms, broadband = make([]float64, f.count), make([]float64, f.count)
	for i, c := range f.Channels {
		for k := 0; working[i] && k < len(c.frames); k++ {
			frame := &c.frames[k]
			_, steady := frame.level.Spread() // a brake's shock makes no frame turn
			rms[k] = max(rms[k], steady)
			broadband[k] = max(broadband[k], math.Sqrt(frame.broadband/float64(frame.segments)))
		}
	}
	return rms, broadband
}

// slews returns the stretches in which the bearing turned. Another machine's tones go on through
// a rest, so a frame without broadband vibration needs a speed to count.
func (f *Follower) slews(rms, broadband []float64) (found []stretch) {
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(broadband)), math.IsNaN)
	if f.count == 1 || len(sorted) < fewestFrames {
		return []stretch{{0, f.count}}
	}
	loud := sorted[len(sorted)-2-knockFrames]
	quiet := max(min(loud/quietRatio, f.StoppedBelowG), loud/silentRatio)
	// A slew's last frames may be as few as a knock's.
	quiet = max(quiet, min(slices.Max(sorted)/2, f.StoppedBelowG/RollingRatio))
	from, moving := 0, true
	for k := range f.count {
		pulsed := f.Tachometer != nil && len(between(f.Tachometer.edges, f.start(k), f.start(k+1))) > 0
		if !math.IsNaN(broadband[k]) {
			moving = rms[k] >= f.StoppedBelowG && (broadband[k] >= quiet || pulsed || known(f.heard[k]))
		}
		if !moving {
			found, from = append(found, stretch{from, k}), k+1
		}
	}
	return slices.DeleteFunc(append(found, stretch{from, f.count}), func(s stretch) bool {
		cutOff := s.from == 0 || s.to == f.count
		return s.to == s.from || s.to-s.from <= knockFrames && !cutOff
	})
}

// core returns a slew without its ends, unless the snapshot cut those off.
func (f *Follower) core(s stretch) stretch {
	guard := f.guard()
	if s.from > 0 {
		s.from += guard
	}
	if s.to < f.count {
		s.to -= guard
	}
	return stretch{s.from, max(s.to, s.from)}
}

// tracks returns what each source says, the most trusted first.
func (f *Follower) tracks(slews []stretch, reports []Report) (all []track) {
	if f.Tachometer != nil {
		all = append(all, f.Tachometer.track(f.grid, slews, f.Mechanics.TachoPulses))
	}
	if reports != nil {
		all = append(all, reportedTrack(f.grid, reports))
	}
	return append(all, track{source: FromLines, rpms: slices.Clone(f.heard)})
}

// saysStill reports whether a source has no speed because it finds the bearing at rest.
func (f *Follower) saysStill(t track, seconds float64) bool {
	if t.source == FromTachometer {
		due := slowestShare * f.Mechanics.RPM / 60 * f.Mechanics.TachoPulses * seconds
		return len(f.Tachometer.edges) == 0 && due >= missedPulses
	}
	return t.source == FromReports && slices.Max(t.rpms) == 0
}

// Take returns the snapshot's motion, and starts the next. Call it before the channels are reset.
// working says which of them can be trusted, and reports is nil unless the machine publishes its speed.
func (f *Follower) Take(working []bool, reports []Report) *Motion {
	m := f.Peek(working, reports)
	f.heard = f.heard[:0]
	return m
}

// Peek returns the motion as the samples so far show it.
func (f *Follower) Peek(working []bool, reports []Report) *Motion {
	finished := len(f.heard)
	f.listen(f.count)
	rms, broadband := f.levels(working)
	slews := f.slews(rms, broadband)
	m := &Motion{grid: f.grid, pulsesPerTurn: f.Mechanics.TachoPulses}
	var cores []stretch
	seconds := 0.0
	for _, s := range slews {
		seconds += f.seconds(s.from, s.to)
		if core := f.core(s); core.to > core.from {
			cores = append(cores, core)
		}
	}
	m.Framed, m.RestShare = f.count > 1, max(1-seconds/f.seconds(0, f.count), 0)
	for _, t := range f.tracks(slews, reports) {
		if f.saysStill(t, cmp.Or(seconds, f.seconds(0, f.count))) {
			m.Speeds = append(m.Speeds, Speed{t.source, 0})
		} else {
			m.follow(t, cores)
		}
	}
	if m.track.rpms == nil {
		m.measure(cores, func(int) bool { return true })
	}
	m.measured = slices.DeleteFunc(m.measured, func(k int) bool { return math.IsNaN(broadband[k]) })
	m.Brief = m.RestShare > 0 && len(slews) > 0 && len(m.measured) < fewestMeasured
	m.countTurns(slews, f.Tachometer)
	f.heard = f.heard[:finished]
	return m
}
