package recording

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"edged/acquire"
)

func (f *matForm) describe() contents {
	all := f.channelSet.describe()
	all.leftOut = append(all.leftOut, f.unread...)
	return all
}

func (f *matForm) choose(channels []int, scale float64) (choice, error) {
	first := f.signals[f.numbered[channels[0]-1]]
	stated := f.nearest(first, sampleRate)
	var each []string
	alike := true
	for _, channel := range channels {
		i := f.numbered[channel-1]
		s := f.signals[i]
		alike = alike && s.frames == first.frames && f.nearest(s, sampleRate) == stated
		each = append(each, fmt.Sprintf("channel %d is %s, of %d samples", channel, f.columns[i].title, s.frames))
	}
	if !alike {
		return choice{}, fmt.Errorf("%s holds signals of different lengths or rates: pick with --channels; %s",
			f.path, listOf(each))
	}
	picked, err := f.pick(channels, scale)
	if err != nil {
		return choice{}, err
	}
	timed, err := f.rateByTime(first.frames)
	f.channels, f.scale, f.rateHz = channels, scale, cmp.Or(stated, timed)
	picked.rateHz = f.rateHz
	picked.rpm = cmp.Or(f.nearest(first, shaftRPM), shaftRPM(f.steadyColumns()))
	return picked, err
}

// rateByTime returns the rate that a time vector of this length gives, or 0.
func (f *matForm) rateByTime(frames int) (float64, error) {
	best := bestTime(f.columns, func(i int) bool { return f.signals[i].frames == frames })
	if best < 0 || f.ignoreTime {
		return 0, nil
	}
	times := make([]float64, frames)
	f.signals[best].read(times, 0)
	span := times[frames-1] - times[0]
	p := pace{step: span / float64(frames-1)}
	// Rounding and jitter leave each time near its place on a straight line. A gap does not.
	furthest := 0.0
	for i, at := range times {
		furthest = max(furthest, math.Abs(at-times[0]-float64(i)*p.step))
	}
	if !(span > 0 && furthest <= max(p.step, span*rateTolerance/10)) {
		return 0, fmt.Errorf("%s: the time in %s has gaps or changes its pace; "+
			"if the samples are evenly spaced all the same, give --ignore-time and --rate",
			f.path, f.columns[best].title)
	}
	p.doubt = furthest / span
	return f.columns[best].rateAt(p, times[0]), nil
}

func (f *matForm) newDecoder(warner) decoder { return &matDecoder{first: f} }

// matDecoder gives the samples of a MAT file, all of which is in memory.
type matDecoder struct {
	first, form *matForm
	// done counts the frames that have been read.
	done int
}

func (d *matDecoder) open(path string) error {
	d.form, d.done = d.first, 0
	if path == d.first.path {
		return nil
	}
	f, err := surveyMAT(path, d.first.ignoreTime)
	if err != nil {
		return err
	}
	// Names often hold the file's number, which their words do not.
	alike := func(i, j int) bool { return f.columns[i].words == d.first.columns[j].words }
	if !slices.EqualFunc(f.numbered, d.first.numbered, alike) {
		return fmt.Errorf("%s holds other signals than %s", path, d.first.path)
	}
	f.tacho = d.first.tacho
	if _, err := f.choose(d.first.channels, d.first.scale); err != nil {
		return err
	}
	if math.Abs(f.rateHz-d.first.rateHz) > rateTolerance*d.first.rateHz {
		return fmt.Errorf("%s gives a rate of %g Hz, but %s one of %g Hz", path, f.rateHz, d.first.path, d.first.rateHz)
	}
	d.form = f
	return nil
}

func (*matDecoder) close()           {}
func (*matDecoder) start() time.Time { return time.Time{} }
func (d *matDecoder) where() string  { return fmt.Sprintf("%s, sample %d", d.form.path, d.done) }

func (d *matDecoder) expectedFrames() int64 { return int64(d.form.signals[d.form.chosen[0]].frames) }

func (d *matDecoder) read(b *acquire.Block, frames int) error {
	from := b.Frames()
	count := min(frames-from, int(d.expectedFrames())-d.done)
	for c, i := range d.form.chosen {
		b.Samples[c] = slices.Grow(b.Samples[c], count)[:from+count]
		samples := b.Samples[c][from:]
		d.form.signals[i].read(samples, d.done)
		good := scaleToG(samples, d.form.gPerUnit[c])
		if good < count {
			return fmt.Errorf("%s, sample %d: %s holds %g, which is not an acceleration",
				d.form.path, d.done+good+1, d.form.columns[i].title, samples[good])
		}
	}
	d.done += count
	if b.Frames() < frames {
		return io.EOF
	}
	return nil
}
