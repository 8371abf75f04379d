package dsp

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

const (
	// A block lasts a second or two, which whitening needs to tell tones 16 Hz apart.
	blockSeconds                = 1.0
	shortestBlock, longestBlock = 128, 1 << 16
	// A block's ends are tapered, and overlap its neighbours. Each is this part of it.
	edgeParts = 32
	// The envelope's rate against its highest wanted frequency. Beyond that, aliases matter.
	envelopeOversampling = 2.5
	// With this many blocks, a snapshot can spare its unfinished last one.
	plentyOfBlocks = 10
	// From this length on, a band's work on a block is worth waking another core for.
	sharedBlock = 1 << 14
)

// DemodulatorOpts sets up a Demodulator.
type DemodulatorOpts struct {
	RateHz float64
	// Frames is the length of a snapshot, from 128 on.
	Frames int
	Bands  []Passband
	// TopHz is how far the envelope spectra reach, and BinHz their finest resolution.
	TopHz, BinHz float64
	// Tracks keeps the envelopes for SpectraByAngle.
	Tracks bool
	// QuietRMS is the level under which a block is passed over like a gap.
	QuietRMS float64
}

// Demodulator accumulates the squared envelope spectrum of several bands of one signal.
// Impacts are too brief to show at their own rate in a PSD, but they ring resonances,
// whose power repeats at that rate.
//
// It filters by overlap-save: the bins of a band go back to the time domain as an
// analytic signal, whose squared magnitude is decimated for a Welch estimator.
type Demodulator struct {
	bands     []*bandEnvelope
	working   sync.WaitGroup
	whitener  *whitener
	fft       *FFT
	ramp      []float64
	pending   []float64
	spectrum  []complex128
	quietRMS  float64
	block     int
	step      int // samples for each value of the slowest envelope
	start     int // of pending, in samples of the snapshot
	unaligned int // samples still to drop after a gap
	// taken counts the steps so far, and wanted those that the segments hold.
	taken, wanted int
	spectra       []*EnvelopeSpectrum
}

func powerOfTwoFrom(n float64) int { return 1 << bits.Len(uint(math.Ceil(max(n, 1)))-1) }

// NewDemodulator returns one that is at the start of a snapshot.
func NewDemodulator(o DemodulatorOpts) *Demodulator {
	block := powerOfTwoFrom(min(max(min(blockSeconds*o.RateHz, float64(o.Frames)), shortestBlock), longestBlock))
	edge, binHz := block/edgeParts, o.RateHz/float64(block)
	topHz := min(o.TopHz, o.RateHz/envelopeOversampling)
	d := &Demodulator{
		whitener: newWhitener(block/2, binHz), fft: NewFFT(block), block: block, quietRMS: o.QuietRMS,
		pending: make([]float64, 0, block), spectrum: make([]complex128, block/2),
	}
	fewest, most := block, 0
	for _, band := range o.Bands {
		b := newBandEnvelope(band, block, binHz, topHz)
		d.bands = append(d.bands, b)
		fewest, most = min(fewest, len(b.values)), max(most, len(b.values))
	}
	d.step = block / fewest
	for i := range edge {
		d.ramp = append(d.ramp, (1-math.Cos(math.Pi*(float64(i)+0.5)/float64(edge)))/2)
	}

	usable, hop := o.Frames-2*edge, block-2*edge
	if usable >= plentyOfBlocks*hop {
		usable = (usable - 1) / hop * hop
	}
	stepHz := o.RateHz / float64(d.step)
	finest := min(max(stepHz/o.BinHz, shortestEnvelopeSegment), float64(longestEnvelopeSegment*fewest/most))
	halves := max(int(math.Ceil(2*float64(usable/d.step)/finest-0.25)), 2)
	segment := usable / d.step / halves * 2
	d.wanted = segment / 2 * halves
	for _, b := range d.bands {
		b.setSteps(fewest, segment)
		b.finest = int(finest) * b.perStep
		if o.Tracks {
			b.history = make([]float32, 0, d.wanted*b.perStep)
		}
	}
	return d
}

// Add takes the next samples. The result does not depend on how the signal is cut into calls.
func (d *Demodulator) Add(samples []float64) {
	dropped := min(d.unaligned, len(samples))
	d.unaligned -= dropped
	samples = samples[dropped:]
	for len(samples) > 0 && d.spectra == nil {
		n := min(len(samples), d.block-len(d.pending))
		d.pending, samples = append(d.pending, samples[:n]...), samples[n:]
		if len(d.pending) == d.block {
			d.demodulate()
			overlap := 2 * len(d.ramp)
			d.start += d.block - overlap
			d.pending = d.pending[:copy(d.pending, d.pending[d.block-overlap:])]
		}
	}
}

// Skip passes over a gap. The envelopes stand at their mean meanwhile, which adds no
// line, and keeps the impacts on both sides in step: a segment is too long to drop.
func (d *Demodulator) Skip(samples int) {
	d.demodulate()
	resumes := d.start + len(d.pending) - d.unaligned + samples
	d.start = (resumes + d.step - 1) / d.step * d.step
	d.pending, d.unaligned = d.pending[:0], d.start-resumes
}

// demodulate takes the samples that are pending, but for their edges.
func (d *Demodulator) demodulate() {
	edge := len(d.ramp)
	first := d.start / d.step
	count := min((len(d.pending)-2*edge)/d.step, d.wanted-first)
	if count <= 0 || d.spectra != nil {
		return
	}
	if !d.transform() {
		return
	}
	d.whitener.add(d.spectrum, len(d.pending)-edge*5/4) // a ramp passes 3/8 of the power
	d.addToBands(first-d.taken, count)
	d.taken = first + count
	if d.taken == d.wanted {
		d.finish()
	}
}

// transform renews the spectrum from the pending samples, and reports false if they are too quiet for that.
func (d *Demodulator) transform() bool {
	s := borrowScratch(d.block / 2)
	defer s.release()
	padded := s.samples()
	samples := padded[:copy(padded, d.pending)]
	clear(padded[len(samples):])
	floats.AddConst(-floats.Sum(samples)/float64(len(samples)), samples)
	if floats.Dot(samples, samples) < d.quietRMS*d.quietRMS*float64(len(samples)) {
		return false
	}
	for i, weight := range d.ramp {
		samples[i] *= weight
		samples[len(samples)-1-i] *= weight
	}
	d.fft.bins(d.spectrum, s)
	return true
}

// addToBands gives each band a gap of so many steps, and then those of the block.
func (d *Demodulator) addToBands(missed, steps int) {
	for _, b := range d.bands {
		b.fill(missed)
		if d.block < sharedBlock {
			b.add(d.spectrum, d.whitener.gains, steps)
		} else {
			d.working.Go(func() { b.add(d.spectrum, d.whitener.gains, steps) })
		}
	}
	d.working.Wait()
}

func (d *Demodulator) finish() {
	d.spectra = []*EnvelopeSpectrum{}
	for _, b := range d.bands {
		b.fill(d.wanted - d.taken)
		if s := b.spectrum(d.whitener.meanSquare(b.from, b.to)); s != nil {
			d.spectra = append(d.spectra, s)
		}
	}
}

// Spectra returns the snapshot's, to keep. It leaves out
// a band that held no power, or samples that were not finite.
func (d *Demodulator) Spectra() []*EnvelopeSpectrum {
	d.demodulate()
	if d.spectra == nil {
		d.finish()
	}
	return slices.Clip(d.spectra)
}

// Reset starts the next snapshot.
func (d *Demodulator) Reset() {
	d.pending, d.start, d.unaligned, d.taken, d.spectra = d.pending[:0], 0, 0, 0, nil
	d.whitener.reset()
	for _, b := range d.bands {
		b.reset()
	}
}
