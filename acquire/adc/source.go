package adc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"edged/acquire"
	"edged/acquire/board"
	"edged/dsp"
)

const (
	// Samples that are not live come in longer blocks, which cost less.
	liveBlock, otherBlock = 100 * time.Millisecond, 2 * time.Second
	// heldBlock is longer than a writer's usual period, so that a read runs dry.
	heldBlock  = 500 * time.Millisecond
	retryAfter = time.Second
	// longestSilence is how long a live converter may give nothing, as a buffering pipe does.
	longestSilence = 3 * time.Second
)

// Opts sets up a Source.
type Opts struct {
	// Kind and Origin are those of the Format.
	Kind, Origin string
	Converter    Converter
	Clock        board.Clock
	Sensors      []Sensor
	// Tachos are the inputs, counted from 1, that carry pulses. They follow the sensors, in volts.
	Tachos   []int
	Snapshot time.Duration
	// RateHz is what the samples are brought to, or 0 for the package's RateHz.
	RateHz int
	// Settle is how long the sensors need after power comes on, or after a fault.
	Settle time.Duration
	// Live is false for samples that were taken earlier. They need no settling at
	// the start, come at any pace, and an error ends them.
	Live bool
}

// Source is an acquire.Source. While it is live, only the end of its input is an
// error: any other becomes an outage, whose frames are missed.
type Source struct {
	opts    Opts
	spec    Spec
	format  acquire.Format
	block   time.Duration
	inputs  []int
	sensors []*sensor
	tachos  []*tacho
	raw     acquire.Block
	rate    rateMeter

	// started is true while the converter runs, and trusted once it has settled.
	started, trusted bool
	// outage is why it last failed, until it is trusted again.
	outage                      string
	retryAt, settledAt, heardAt time.Duration
	// position counts the frames given out, missed ones too, and coveredTo is the
	// host's time at the last. There is no such time before the first.
	position  int64
	coveredTo time.Duration
	covering  bool
	// ranDry is true if the last read waited for frames, and took all that came.
	ranDry bool
}

// New returns a Source. It touches no hardware before the first Read.
func New(opts Opts) *Source {
	opts.RateHz = cmp.Or(opts.RateHz, RateHz)
	s := &Source{opts: opts, spec: opts.Converter.Spec(), block: otherBlock}
	if _, holds := opts.Converter.(Holder); opts.Live && holds {
		s.block = heldBlock
	} else if opts.Live {
		s.block = liveBlock
	}
	s.format = acquire.Format{
		Kind: opts.Kind, Origin: opts.Origin, Converter: s.spec.Name, Sensors: map[int]acquire.Sensor{},
		RateHz: float64(opts.RateHz), SnapshotFrames: s.frames(opts.Snapshot), Live: opts.Live,
	}
	if s.spec.Response != nil {
		s.format.Equaliser = dsp.Equaliser(s.spec.Response)
	}
	for _, wired := range opts.Sensors {
		c := newSensor(wired, s.spec, opts.RateHz, opts.Settle)
		c.input = s.place(wired.Channel)
		if wired.Bias.Channel > 0 {
			c.biasInput = s.place(wired.Bias.Channel)
		}
		s.sensors = append(s.sensors, c)
		s.format.Channels = append(s.format.Channels, wired.Channel)
		s.format.Sensors[wired.Channel] = wired.Sensor
	}
	for _, channel := range opts.Tachos {
		s.addTacho(channel)
	}
	return s
}

func (s *Source) addTacho(channel int) {
	if supplier, ok := s.opts.Converter.(Supplier); ok {
		supplier.LeaveUnpowered(channel - 1)
	}
	wired := &tacho{spec: s.spec, input: s.place(channel), resampler: s.spec.resampler(s.opts.RateHz)}
	s.tachos = append(s.tachos, wired)
	s.format.Channels = append(s.format.Channels, channel)
	s.format.Tachos = append(s.format.Tachos, channel)
}

// place returns where a channel lies in the converter's blocks.
func (s *Source) place(channel int) int {
	if !slices.Contains(s.inputs, channel-1) {
		s.inputs = append(s.inputs, channel-1)
	}
	return slices.Index(s.inputs, channel-1)
}

// Format implements acquire.Source.
func (s *Source) Format() acquire.Format { return s.format }

// Skip implements acquire.Source. Only a Resumer has a past to skip.
func (s *Source) Skip(snapshots int64) {
	if recorded, ok := s.opts.Converter.(Resumer); ok {
		recorded.Resume(snapshots, s.opts.Snapshot)
	}
}

// Close releases the hardware.
func (s *Source) Close() error {
	s.opts.Converter.Stop()
	if held, ok := s.opts.Converter.(io.Closer); ok {
		return held.Close()
	}
	return nil
}

// Read implements acquire.Source.
func (s *Source) Read(ctx context.Context, b *acquire.Block) error {
	b.Empty(len(s.format.Channels), s.frames(s.block)+1)
	wasTrusted := s.trusted
	err := s.sample(b, s.awaitBatch(ctx))
	now := s.opts.Clock.Now()
	switch {
	case err != nil && !s.opts.Live:
		return err
	case errors.Is(err, io.EOF) && !s.trusted:
		return errors.New("the samples ended before their rate was confirmed: if they were recorded earlier, " +
			"set source.pipe.live = false")
	case errors.Is(err, io.EOF):
		return errors.New("the samples have ended, so no bearing is watched: check the program that sends them")
	case err != nil:
		s.opts.Converter.Stop()
		s.started, s.trusted, s.outage, s.retryAt = false, false, err.Error(), now+retryAfter
	}
	if s.opts.Live && (!wasTrusted || err != nil) {
		s.miss(b, now)
	} else if b.Frames() > 0 {
		s.coveredTo = now
	}
	s.position += int64(b.Missed + b.Frames())
	return nil
}

// miss gives out the time since the last frame as missed, so that snapshots go on
// by the host's clock. The first settling is no outage, and only delays the start.
func (s *Source) miss(b *acquire.Block, now time.Duration) {
	if !s.covering {
		s.coveredTo, s.covering = now, s.trusted || s.outage != ""
	}
	for c := range b.Samples {
		b.Samples[c] = b.Samples[c][:0]
	}
	b.Missed, b.Outage = s.frames(now-s.coveredTo), s.outage
	s.coveredTo += s.duration(b.Missed)
	if s.trusted {
		s.outage = ""
	}
}

func (s *Source) sample(b *acquire.Block, batched time.Duration) error {
	clock := s.opts.Clock
	if !s.started {
		if now := clock.Now(); now < s.retryAt {
			clock.SleepUntil(min(s.retryAt, now+s.block))
			return nil
		}
		return s.start(b)
	}
	// A block ends with its snapshot, so that the reading need not wait for later samples.
	frames := min(s.spec.frames(s.block+batched), (s.left()*s.spec.RateHz+s.opts.RateHz-1)/s.opts.RateHz)
	s.raw.Empty(len(s.inputs), frames)
	err := s.opts.Converter.Read(&s.raw, frames)
	b.Link, b.Notice = s.raw.Link, s.raw.Notice
	s.ranDry = batched == 0 && s.raw.Frames() > 0 && s.raw.Frames() < frames
	if err != nil {
		return err
	}
	b.Missed, b.Outage = s.raw.Missed*s.opts.RateHz/s.spec.RateHz, s.raw.Outage
	if b.Missed > dsp.MaxBridged {
		b.Outage = cmp.Or(b.Outage, "the gateway stalled, and missed its samples: look for an overloaded CPU")
	}
	if s.raw.Frames() > 0 {
		for c, sensor := range s.sensors {
			b.Samples[c], b.Checks[c] = sensor.convert(b.Samples[c], &s.raw)
		}
		pulses := b.Samples[len(s.sensors):]
		for c, tacho := range s.tachos {
			pulses[c] = tacho.convert(pulses[c], &s.raw)
		}
	}
	if !s.opts.Live {
		return nil
	}
	return s.checkPace(b, clock.Now())
}

// frames returns how many whole frames are given out in a time, and duration the reverse.
func (s *Source) frames(d time.Duration) int {
	return int(d.Seconds() * float64(s.opts.RateHz))
}

func (s *Source) duration(frames int) time.Duration {
	return time.Duration(frames) * time.Second / time.Duration(s.opts.RateHz)
}

// left returns the frames that the snapshot under way still lacks.
func (s *Source) left() int {
	return s.format.SnapshotFrames - int(s.position%int64(s.format.SnapshotFrames))
}

func (s *Source) start(b *acquire.Block) (err error) {
	b.Notice, err = s.opts.Converter.Start(s.inputs)
	if err != nil {
		b.Notice = ""
		return err
	}
	s.started, s.heardAt = true, s.opts.Clock.Now()
	s.settledAt, s.rate = s.heardAt+s.opts.Settle, rateMeter{nominalHz: float64(s.spec.RateHz)}
	return nil
}

func (s *Source) checkPace(b *acquire.Block, now time.Duration) error {
	if frames := s.raw.Missed + s.raw.Frames(); frames > 0 {
		s.heardAt = now
		s.rate.add(frames, now)
	}
	b.Link.ClockHz = s.rate.hz
	switch {
	case now-s.heardAt > longestSilence:
		return fmt.Errorf("no samples come from %s: check it, and whatever feeds it", s.spec.Name)
	case s.rate.wrong():
		return fmt.Errorf("wrong rate: %s gives %.0f samples a second, not %d; %s",
			s.spec.Name, s.rate.hz, s.spec.RateHz, cmp.Or(s.spec.RateHint, "check its clock"))
	case !s.trusted && now >= s.settledAt && s.rate.right():
		s.trusted = true
		for _, sensor := range s.sensors {
			sensor.unsettled = 0 // powering up is a step too, and has had its time
		}
	}
	return nil
}
