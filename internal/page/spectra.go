package page

import (
	"slices"

	"edged/dsp"
	"edged/internal/modelinput"
	"edged/internal/monitor"
	"edged/internal/recording"
	"edged/internal/waveform"
)

// curve is a spectrum whose value i lies at i + 1 bins.
type curve struct {
	BinHz  float64   `json:"bin_hz"`
	Values []float32 `json:"values"`
}

func newCurve(binHz float64, values []float64) *curve {
	if len(values) == 0 {
		return nil
	}
	return &curve{binHz, modelinput.Convert[float32](values)}
}

// spectra are one channel's, from the reading that the header names.
type spectra struct {
	monitor.Header
	PSD      *curve         `json:"psd"`
	Envelope *curve         `json:"envelope"`
	Lines    []monitor.Line `json:"lines"`
	Baseline *curve         `json:"baseline"`
	// NoBaseline says why there is none.
	NoBaseline string `json:"no_baseline"`
}

// spectra prefers those of the running machine, because a stopped one shows nothing of its bearing.
func (p *Page) spectra(b *bearing, channel, life int, captures []waveform.Capture) *spectra {
	out := p.opts.Gateway.Outcome(b.name)
	if running := b.running.Load(); !isRunning(out) && running != nil && running.Reading.Life == life {
		out = running
	}
	if out == nil || out.Spectra == nil {
		return nil
	}
	at := slices.IndexFunc(out.Spectra.Channels, func(c monitor.ChannelSpectra) bool { return c.Number == channel })
	if at < 0 {
		return nil
	}
	c := out.Spectra.Channels[at]
	envelope, envelopeBinHz := out.Spectra.Envelope(c)
	s := &spectra{Header: out.Reading.Header, PSD: newCurve(c.BinHz, c.PSD), Envelope: newCurve(envelopeBinHz, envelope), Lines: out.Spectra.Lines}
	capture, found := waveform.BaselineOf(captures, life)
	if !found {
		s.NoBaseline = "no baseline waveform has been kept in this life"
		return s
	}
	known := b.baseline.Load()
	if known == nil || known.file != capture.File {
		curves, err := readBaseline(capture, 2*len(c.PSD), p.opts.RateHz)
		if err != nil {
			s.NoBaseline = err.Error()
			return s
		}
		known = &baseline{capture.File, curves}
		b.baseline.Store(known)
	}
	if s.Baseline = known.curves[channel]; s.Baseline == nil {
		s.NoBaseline = "the baseline waveform lacks this channel"
	}
	return s
}

// baseline holds the spectra of a capture, by channel.
type baseline struct {
	file   string
	curves map[int]*curve
}

func readBaseline(capture waveform.Capture, segment int, rateHz float64) (map[int]*curve, error) {
	estimators, curves := map[int]*dsp.Welch{}, map[int]*curve{}
	err := recording.ReadWAV(capture.Path, func(channel int, samples []float64) {
		if estimators[channel] == nil {
			estimators[channel] = dsp.NewWelch(segment, rateHz)
		}
		estimators[channel].Add(samples)
	})
	psd := make([]float64, segment/2+1)
	for channel, welch := range estimators {
		if welch.Segments() > 0 {
			welch.PSD(psd)
			curves[channel] = newCurve(rateHz/float64(segment), psd[1:])
		}
	}
	return curves, err
}
