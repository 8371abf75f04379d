package page

import (
	"slices"

	"edged/dsp"
	"edged/internal/monitor"
	"edged/internal/waveform"
)

// mostShown keeps what a broken source gave a number.
const mostShown = 1e12

// curve is a spectrum whose value i lies at i + 1 bins.
type curve struct {
	BinHz  float64   `json:"bin_hz"`
	Values []float32 `json:"values"`
}

func newCurve(binHz float64, values []float64) *curve {
	if len(values) == 0 {
		return nil
	}
	c := &curve{binHz, make([]float32, len(values))}
	for i, value := range values {
		c.Values[i] = float32(dsp.FourDigits(min(value, mostShown)))
	}
	return c
}

// spectra are one channel's, with the waveform that they are of.
type spectra struct {
	Time      string `json:"time"`
	Condition string `json:"condition"`
	// Kept is true if they come from a waveform on the disk.
	Kept     bool           `json:"kept"`
	PSD      *curve         `json:"psd"`
	Envelope *curve         `json:"envelope"`
	Lines    []monitor.Line `json:"lines"`
	Waveform *closeUp       `json:"waveform"`
	Baseline *curve         `json:"baseline"`
	// NoBaseline says why there is none.
	NoBaseline string `json:"no_baseline"`
}

// spectra returns nil if there is no evidence, or none of the channel.
func (e *evidence) spectra(channel int) *spectra {
	if e == nil || e.Spectra == nil {
		return nil
	}
	at := slices.IndexFunc(e.Spectra.Channels, func(c monitor.ChannelSpectra) bool { return c.Number == channel })
	if at < 0 {
		return nil
	}
	c := e.Spectra.Channels[at]
	envelope, envelopeBinHz := e.Spectra.Envelope(c)
	return &spectra{
		Time: e.Reading.Time, Condition: e.Reading.Condition, Kept: e.kept,
		PSD: newCurve(c.BinHz, c.PSD), Envelope: newCurve(envelopeBinHz, envelope), Lines: e.Spectra.Lines,
		Waveform: e.closeUps[channel],
	}
}

// evidenceOf prefers the running machine, because a stopped one shows nothing of its bearing.
func (p *Page) evidenceOf(b *bearing, life int, captures []waveform.Capture) *evidence {
	if heard := b.lastHeard(life); heard != nil {
		return heard
	}
	ofLife := slices.DeleteFunc(slices.Clone(captures), func(c waveform.Capture) bool { return c.Life != life })
	if kept, _ := p.lastKept(b, &b.kept, ofLife); kept != nil { // a damaged file is passed over
		return kept
	}
	if out := p.opts.Gateway.Outcome(b.Name); out != nil && out.Reading.Life == life {
		return &evidence{Outcome: out}
	}
	return nil
}

func (p *Page) spectra(b *bearing, channel, life int, captures []waveform.Capture) *spectra {
	s := p.evidenceOf(b, life, captures).spectra(channel)
	if s != nil {
		s.Baseline, s.NoBaseline = p.baseline(b, channel, life, captures)
	}
	return s
}

func (p *Page) baseline(b *bearing, channel, life int, captures []waveform.Capture) (_ *curve, whyNot string) {
	capture, found := waveform.BaselineOf(captures, life)
	if !found {
		return nil, "no baseline waveform has been kept in this life"
	}
	kept, err := p.lastKept(b, &b.baseline, []waveform.Capture{capture})
	if err != nil {
		return nil, err.Error()
	}
	if s := kept.spectra(channel); s != nil {
		return s.PSD, ""
	}
	return nil, "the baseline waveform has no spectrum of this channel"
}
