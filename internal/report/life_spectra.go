package report

import (
	"gonum.org/v1/gonum/floats"

	"edged/diagnosis"
	"edged/dsp"
	"edged/internal/monitor"
	"edged/internal/web"
)

// The first and the last spectrum of a life are each the mean of this many snapshots: one alone is mostly scatter.
const snapshotsAtEachEnd = 5

// channelLife holds one channel's spectra while the machine turned.
type channelLife struct {
	binHz       float64
	first, last [][]float64
	spectrogram thinned[bandSums]
	// shown is the snapshot whose envelope is drawn: the last, or the one that shows the named part most clearly.
	// Spreading damage buries its own harmonics, so the end of a life is poor evidence.
	shown    *monitor.Outcome
	envelope monitor.ChannelSpectra
}

// bandSums adds up the band spectra of some snapshots.
type bandSums struct {
	endHours float64
	sums     []float64
	count    float64
}

func (b bandSums) merge(later bandSums) bandSums {
	floats.Add(b.sums, later.sums)
	return bandSums{later.endHours, b.sums, b.count + later.count}
}

func (c *channelLife) add(out *monitor.Outcome, spectra monitor.ChannelSpectra) {
	c.binHz = spectra.BinHz
	if len(c.first) < snapshotsAtEachEnd {
		c.first = append(c.first, spectra.PSD)
	} else {
		c.last = append(c.last, spectra.PSD)
		c.last = c.last[max(len(c.last)-snapshotsAtEachEnd, 0):]
	}
	bands := make([]float64, mostBands)
	dsp.BandMeans(bands, spectra.PSD)
	c.spectrogram.add(bandSums{out.Reading.RunningHours, bands, 1})

	if c.shown == nil || isClearer(&out.Reading, &c.shown.Reading) {
		c.shown, c.envelope = out, spectra
	}
}

// isClearer prefers the later reading, unless both name the same part.
func isClearer(later, earlier *monitor.Reading) bool {
	if later.Fault == nil || earlier.Fault == nil || *later.Fault != *earlier.Fault {
		return true
	}
	return clarity(later) >= clarity(earlier)
}

// clarity is the named part's amplitude against the whole vibration.
func clarity(r *monitor.Reading) float64 {
	g := r.ByPart()[diagnosis.Part(*r.Fault)]
	if g == nil || r.RMSG == nil {
		return 0
	}
	return *g / *r.RMSG
}

type channelData struct {
	Number      int      `json:"number"`
	FirstPSD    points   `json:"first_psd"`
	LastPSD     points   `json:"last_psd"`
	Spectrogram []column `json:"spectrogram"`
	// The Envelope is that of one snapshot, with its Hours, Fault and Lines.
	Envelope points         `json:"envelope"`
	Hours    float64        `json:"hours"`
	Fault    *string        `json:"fault"`
	Lines    []monitor.Line `json:"lines"`
}

func (c *channelLife) data(number int) channelData {
	data := channelData{
		Number: number, FirstPSD: c.mean(c.first), LastPSD: c.mean(c.last),
		Envelope: spectrumPoints(c.shown.Spectra.Envelope(c.envelope)),
		Hours:    c.shown.Reading.RunningHours, Fault: c.shown.Reading.Fault, Lines: c.shown.Spectra.Lines,
	}
	for _, stretch := range c.spectrogram.stretches {
		mean := floats.ScaleTo(make([]float64, mostBands), 1/stretch.count, stretch.sums)
		data.Spectrogram = append(data.Spectrogram, column{stretch.endHours, web.Levels(mean)})
	}
	return data
}

func (c *channelLife) mean(spectra [][]float64) points {
	if len(spectra) == 0 {
		return nil
	}
	mean := make([]float64, len(spectra[0]))
	for _, psd := range spectra {
		floats.AddScaled(mean, 1/float64(len(spectra)), psd)
	}
	return spectrumPoints(mean, c.binHz)
}
