package report

import (
	"io"
	"slices"
	"strings"
	"sync"

	"edged/dsp"
	"edged/internal/analysis"
	"edged/internal/recording"
)

// A close-up of the waveform spans this many impacts, or this part of the recording if nothing repeats.
const closeUpImpacts, closeUpParts = 8, 20

// analysisData is what assets/analysis.js draws.
type analysisData struct {
	heading
	Result *analysis.Result `json:"result"`
	// Findings words each of the result's defects, and Charts has each of its channels'.
	Findings []string        `json:"findings"`
	Charts   []channelCharts `json:"charts"`
}

// channelCharts has only the waveform for a channel that was left out.
type channelCharts struct {
	Waveform    points   `json:"waveform"`
	CloseUp     points   `json:"close_up"`
	PSD         points   `json:"psd"`
	Spectrogram []column `json:"spectrogram"`
	// Envelopes has the band of the verdict first.
	Envelopes []envelope `json:"envelopes"`
}

type envelope struct {
	Band   string `json:"band"`
	Points points `json:"points"`
}

// WriteAnalysis writes the report of one recording.
func WriteAnalysis(out io.Writer, source Source, signal *recording.Signal, result *analysis.Result) error {
	data := analysisData{heading: source.heading(), Result: result, Charts: make([]channelCharts, len(signal.Channels))}
	for _, d := range result.Defects {
		data.Findings = append(data.Findings, d.Describe())
	}
	var work sync.WaitGroup
	for i, samples := range signal.Channels {
		work.Go(func() {
			data.Charts[i] = chart(newWaveform(samples.G, signal.RateHz), result.Channels[i], evidence(result))
		})
	}
	work.Wait()
	var summary strings.Builder
	if err := result.Write(&summary); err != nil {
		return err
	}
	return write(out, "analysis.js", source.Name, summary.String(), data)
}

// evidence returns what was found, in the order in which the verdict rests on it.
func evidence(result *analysis.Result) (found []analysis.Repetition) {
	for _, d := range result.Defects {
		if d.Finding == analysis.Damaged || d.Finding == analysis.Faint {
			found = append(found, *d.Found)
		}
	}
	return append(found, result.Repetitions...)
}

func chart(w waveform, c analysis.Channel, evidence []analysis.Repetition) channelCharts {
	charts := channelCharts{Waveform: w.trace(0, len(w.g))}
	if c.Fault != nil {
		return charts
	}
	seconds := float64(len(w.g)) / w.rateHz / closeUpParts
	if len(evidence) > 0 {
		seconds = closeUpImpacts / evidence[0].Hz
	}
	charts.CloseUp = w.closeUp(charts.Waveform, seconds)
	charts.PSD = spectrumPoints(c.PSD, c.BinHz)
	charts.Spectrogram = w.spectrogram()
	for _, s := range telling(c.Envelopes, evidence) {
		curve := spectrumPoints(s.Amplitudes(), s.BinHz)
		charts.Envelopes = append(charts.Envelopes, envelope{analysis.DescribeBand(s.Passband), curve})
	}
	return charts
}

// telling picks the bands of the evidence, whichever channel heard it, and then the first, which is in g.
func telling(all []*dsp.EnvelopeSpectrum, evidence []analysis.Repetition) (picked []*dsp.EnvelopeSpectrum) {
	pick := func(at int) {
		if at >= 0 && at < len(all) && !slices.Contains(picked, all[at]) {
			picked = append(picked, all[at])
		}
	}
	for _, found := range evidence {
		pick(slices.IndexFunc(all, func(s *dsp.EnvelopeSpectrum) bool { return s.Passband == found.Band }))
	}
	pick(0)
	return picked
}
