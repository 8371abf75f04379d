package health

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"edged/dsp"
)

// floorBands is the number of equal bands from 0 Hz to the Nyquist frequency, and loadLines that of the
// drive's lines which tell the load.
const floorBands, loadLines = 16, 3

// The places in measures.
const (
	inBand = iota
	wholeBand
	kurtosis
	firstFloor
	firstLine    = firstFloor + floorBands
	measureCount = firstLine + loadLines
)

// measures holds natural logarithms: of a channel's RMS in the sensor's band and over all
// of it, of its kurtosis, and in g/√Hz of each band's floor, which is the PSD without lines,
// and of the drive's strongest lines.
type measures [measureCount]float64

func (m measures) minus(other measures) measures {
	floats.Sub(m[:], other[:])
	return m
}

// toward returns the point a share of the way to another.
func (m measures) toward(other measures, share float64) measures {
	step := other.minus(m)
	floats.AddScaled(m[:], share, step[:])
	return m
}

// louder returns them with all but the kurtosis raised.
func (m measures) louder(logGain float64) measures {
	floats.AddConst(logGain, m[:])
	m[kurtosis] -= logGain
	return m
}

func (m *measures) floors() []float64 { return m[firstFloor:firstLine] }

// broadband returns the logarithm of the RMS of so many floors, but for a constant.
func (m measures) broadband(bands int) float64 {
	floors := m.floors()[:bands]
	floats.Scale(2, floors)
	return floats.LogSumExp(floors) / 2
}

// analysed is a channel's snapshot, taken apart.
type analysed struct {
	// lines are empty if the bins are too coarse for them. The first strong of them stand clear of any noise.
	lines  []dsp.Line
	strong int
	// floor is the PSD without those.
	floor    []float64
	measures measures
	// bandHz is the width of a floor's band, and the first watched of them lie in the sensor's.
	bandHz   float64
	watched  int
	hasLines bool
	// crowded counts the lowest bands, in which a drive's lines can lie too close for a floor to show.
	crowded int
}

// deviation is one channel's snapshot against its baseline.
type deviation struct {
	rise measures
	// broadband is the rise of the floors in the sensor's band, together.
	broadband float64
	// load is the rise that all the drive's lines share, or 0.
	load     float64
	hasLines bool
	// least is true beyond the learned speeds, where the true rise may be higher.
	least bool
}

func (a analysed) against(u usual) deviation {
	d := deviation{rise: a.measures.minus(u.measures), least: !u.inRange, hasLines: a.hasLines}
	d.broadband = a.measures.broadband(a.watched) - u.broadband(a.watched)
	clear(d.rise.floors()[:a.crowded])
	if a.hasLines {
		d.load = max(slices.Min(d.rise[firstLine:]), 0)
	}
	return d
}

// loadVaries reports whether most of the drive's lines have risen, or have varied before.
func (d deviation) loadVaries(variance measures) bool {
	varied := 0
	for i := firstLine; i < measureCount; i++ {
		if max(d.rise[i], math.Sqrt(variance[i])) > math.Log(parameters.loadRatio) {
			varied++
		}
	}
	return d.hasLines && varied > loadLines/2
}

// smear allows for a speed that varied. The drive's lines, at these bins and up to half as high again,
// then pass for a floor. Neither they nor their bands say anything, so both are taken to be as usual.
func (a *analysed) smear(bins []float64, binHz float64, u usual) {
	const reach = 1.5
	if len(bins) > 0 {
		a.crowded = max(a.crowded, min(int(reach*slices.Max(bins)*binHz/a.bandHz)+1, floorBands/2))
	}
	if u.inRange {
		copy(a.measures[firstLine:], u.measures[firstLine:])
		copy(a.measures.floors()[:a.crowded], u.floors())
	}
}

// measureLines takes the places of the drive's strongest lines. In a short spectrum they run into one
// hump, whose power tells the load wherever they lie.
func (a *analysed) measureLines(psd, bins []float64) {
	merged := a.crowded > 0 && linesMerge(psd)
	a.hasLines = len(bins) > 0 || merged
	for i := range loadLines {
		switch {
		case merged:
			a.measures[firstLine+i] = math.Log(floats.Sum(psd[:crowdedBins])) / 2
		case a.hasLines:
			peak := peakNear(psd, bins[min(i, len(bins)-1)])
			a.measures[firstLine+i] = max(math.Log(peak)/2, slices.Min(a.measures.floors()))
		default:
			a.measures[firstLine+i] = a.measures[wholeBand]
		}
	}
}

// crowdedBins from 0 Hz leave no room for a floor between a drive's lines.
const crowdedBins = 16

// linesMerge reports whether those are more than a PSD's lowest band.
func linesMerge(psd []float64) bool { return len(psd) < crowdedBins*floorBands }

// mostLines of a spectrum are followed. More are the harmonics of impacts.
const mostLines = 32

func analyse(s Snapshot, c Channel, bandTopHz float64) analysed {
	a := analysed{bandHz: s.BinHz * float64(len(c.PSD)) / floorBands}
	a.watched = int(min(math.Ceil(bandTopHz/a.bandHz), floorBands))
	if s.resolvesLines() {
		a.lines = dsp.Lines(c.PSD, mostLines)
		a.crowded = max(crowdedBins*floorBands/len(c.PSD), 1)
	}
	for a.strong < len(a.lines) && isStrong(a.lines[a.strong]) {
		a.strong++
	}
	a.floor = dsp.WithoutLines(c.PSD, a.lines[:a.strong])

	// No band is quite empty, and no signal's kurtosis is under 1.
	const leastShare = 1e-12
	share, total := 1.0, floats.Sum(c.PSD)
	if top := int(bandTopHz / s.BinHz); s.BinHz > 0 && top < len(c.PSD) && total > 0 {
		share = max(floats.Sum(c.PSD[:top])/total, leastShare)
	}
	a.measures = measures{math.Log(c.steady() * math.Sqrt(share)), math.Log(c.steady()), math.Log(max(c.Kurtosis, 1))}
	floors := a.measures.floors()
	if len(a.floor) > 0 {
		dsp.BandMeans(floors, a.floor)
	}
	for i, power := range floors {
		floors[i] = math.Log(power+leastShare*leastShare*c.RMS*c.RMS) / 2
	}
	return a
}

func isStrong(line dsp.Line) bool { return line.Prominence >= math.Log(parameters.lineProminence) }

// refer returns a PSD as it would be with other floors.
func refer(psd []float64, from, to measures) []float64 {
	psd = slices.Clone(psd)
	for i := range floorBands {
		floats.Scale(math.Exp(2*(to.floors()[i]-from.floors()[i])), dsp.Band(psd, i, floorBands))
	}
	return psd
}

// meanSquare joins the RMS levels of channels.
type meanSquare struct{ sum, count float64 }

func (m *meanSquare) add(rms float64) { m.sum, m.count = m.sum+rms*rms, m.count+1 }

func (m *meanSquare) root() float64 { return math.Sqrt(m.sum / max(m.count, 1)) }
