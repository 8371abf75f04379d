package diagnosis

import (
	"cmp"
	"math"
	"slices"

	"edged/dsp"
)

// FalseAlarmRate bounds the chance that a recording or a snapshot of noise gives a
// detection, over all parts, bands and channels together.
const FalseAlarmRate = 1e-4

// slip is how far a defect frequency may lie from that of pure rolling at the known speed.
const slip = 0.02

// The least modulation depth of a defect. Healthy bearings have their defect frequencies
// too, clear of the noise but shallow.
const leastLowDepth, leastDepth = 0.08, 0.40

// A depth must pass that by this many standard errors: the best of several noisy bands is too deep by chance.
const depthErrors = 2

// Detection is what one snapshot shows at one part's defect frequency.
type Detection struct {
	Line
	// Found is from the band that shows it best.
	Found Series
	// G is the largest swing of the envelope in a band that is not whitened, so that it can be trended.
	G float64
	// Surprise is −ln of the chance that noise shows as much.
	Surprise float64
	// Lookalike says what else explains it, or is "".
	Lookalike string
	// weight ranks the parts, over all bands.
	weight float64
}

// Significant reports whether it is more than noise.
func (d Detection) Significant() bool { return d.Surprise >= -math.Log(FalseAlarmRate) }

// LeastDepth returns that which shows a defect, in the band where this was found and with its noise.
func (d Detection) LeastDepth() float64 {
	least := leastDepth
	if d.Found.Spectrum.ToHz <= lowBandHz && d.Part != Cage {
		least = leastLowDepth
	}
	return dsp.FourDigits(least + depthErrors*d.Found.depthError)
}

// Severity is the depth against that.
func (d Detection) Severity() float64 { return d.Found.Depth() / d.LeastDepth() }

// Damaged reports whether this snapshot alone is evidence of a defect. A mesh never
// is, since healthy teeth strike too.
func (d Detection) Damaged() bool { return d.rank() == deep && d.Name != GMF }

// Outweighs reports whether it is clearly the stronger of two.
func (d Detection) Outweighs(other Detection) bool { return d.weight > 2*other.weight }

func (d Detection) deviation() float64 { return math.Abs(d.Found.Hz/d.Hz - 1) }

// The ranks of a detection.
const (
	noise = iota
	explained
	faint
	deep
)

func (d Detection) rank() int {
	switch {
	case !d.Significant():
		return noise
	case d.Lookalike != "":
		return explained
	case d.Severity() < 1:
		return faint
	}
	return deep
}

// compare says which of two bands shows a line better.
func (d Detection) compare(other Detection) int {
	return cmp.Or(
		cmp.Compare(d.rank(), other.rank()),
		cmp.Compare(d.Surprise, other.Surprise),
		cmp.Compare(d.Found.count, other.Found.count),
	)
}

// Detect tests each of the bearing's defect frequencies in every envelope spectrum,
// of which there must be one. It returns them all, the likeliest defect first.
func (m Mechanics) Detect(spectra []*dsp.EnvelopeSpectrum, rpm float64) []Detection {
	return m.DetectAmong(spectra, rpm, 1)
}

// DetectAmong is Detect for one of several stretches, which share the FalseAlarmRate.
func (m Mechanics) DetectAmong(spectra []*dsp.EnvelopeSpectrum, rpm float64, stretches int) []Detection {
	f := m.At(rpm)
	lines := f.Lines()
	all := make([]Detection, len(lines))
	for i, line := range lines {
		all[i] = m.detect(line, spectra, rpm, stretches*len(lines)*len(spectra))
	}
	for i := range all {
		all[i].Lookalike = cmp.Or(all[i].Lookalike, all[i].rival(all, f))
	}
	slices.SortStableFunc(all, func(a, b Detection) int {
		return cmp.Or(cmp.Compare(b.rank(), a.rank()), cmp.Compare(b.weight, a.weight))
	})
	return all
}

func (m Mechanics) detect(line Line, spectra []*dsp.EnvelopeSpectrum, rpm float64, searches int) (best Detection) {
	var weight, g float64
	for _, s := range spectra {
		d := Detection{Line: line, Found: bestSeries(s, line.Hz*(1-slip), line.Hz*(1+slip))}
		d.Surprise = d.Found.surprise(searches)
		if d.Surprise > 0 {
			d.Lookalike = m.lookalike(d, rpm)
		}
		if d.Surprise > 0 && d.Lookalike == "" {
			weight += d.Found.weight()
		}
		g = max(g, d.Found.amplitude())
		if best.Found.Spectrum == nil || d.compare(best) > 0 {
			best = d
		}
	}
	best.weight, best.G = weight, g
	return best
}

// Amplitude returns the G that a detection at this frequency would have in these spectra.
func Amplitude(spectra []*dsp.EnvelopeSpectrum, hz float64) (g float64) {
	for _, s := range spectra {
		g = max(g, seriesNear(s, hz, 0).amplitude())
	}
	return g
}
