package health

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"edged/dsp"
	"edged/motion"
)

const (
	driveLines = 12
	// A speed must find this share of the drive's lines, and two of them.
	leastMatch = 0.5
	// A speed that is known is preferred unless another matches clearly better.
	nearlyAsGood = 0.8
	widestRatio  = 5.0
	// A line has left its place if that is a third as loud as it was.
	departedPower = 1.0 / 3
	departedShare = 1.0 / 3
)

// jointSpectrum is a snapshot's joint spectrum. It is empty if lines are not resolved.
type jointSpectrum struct {
	psd   []float64
	lines []dsp.Line
}

func jointSpectrumOf(s Snapshot, faults []string) jointSpectrum {
	if !s.resolvesLines() {
		return jointSpectrum{}
	}
	psd := s.jointPSD(faults)
	return jointSpectrum{psd, dsp.Lines(psd, mostLines)}
}

// drive knows the machine by its lines, which all move in step with its speed.
type drive struct {
	// Speed is the last one known, against that of the first snapshot. Usual is the one
	// at which the lines were learned.
	Speed float64 `json:"speed"`
	Usual float64 `json:"usual"`
	// RPM is the reported speed at a Speed of 1, or 0.
	RPM float64 `json:"rpm"`
	// Lines are placed as at a Speed of 1. They come from the longest stay at one speed, of Heard
	// snapshots among the first that were Listened to.
	Lines    []dsp.Line `json:"lines"`
	Heard    int        `json:"heard"`
	Listened int        `json:"listened"`
	// Stay is the one under way, until the lines are settled.
	Stay stay `json:"stay,omitzero"`
	// Powers holds each line's power when it was last found.
	Powers []float64 `json:"powers"`
	// Lost is true from a rest until the speed is next measured.
	Lost bool `json:"lost"`
	// Disputes counts the snapshots in a row in which its sources disagreed.
	Disputes int `json:"disputes"`
	// Remounted keeps Usual as it was.
	Remounted bool `json:"remounted"`
}

// stay is an unbroken run of snapshots at one speed.
type stay struct {
	Speed float64   `json:"speed"`
	Count int       `json:"count"`
	Sum   []float64 `json:"sum"`
}

// follow finds the speed, and reports whether it could. Through steady running, the lines that were learned
// say more than those that were configured: they are all the drive's own, and come from the whole snapshot.
func (d *drive) follow(m motion.Summary, heard jointSpectrum, learned []float64) (measured bool) {
	i := slices.IndexFunc(m.Speeds, func(s motion.Speed) bool { return s.RPM > 0 })
	if i < 0 {
		return d.estimate(heard, learned)
	}
	source, steady := m.Speeds[i], d.settled() && !d.Lost
	if d.RPM == 0 {
		// The speed may have changed since it was last known.
		d.estimate(heard, learned)
		d.RPM = source.RPM / d.Speed
	}
	speed := source.RPM / d.RPM
	if source.Source == motion.FromLines && steady {
		if !m.Varied && d.estimate(heard, learned) {
			return true
		}
		// A damaged bearing's harmonics can pass for the drive's, but cannot make those go.
		if math.Abs(speed/d.Speed-1) > 2*parameters.speedTolerance && !d.departed(heard.psd) {
			return false
		}
	}
	d.Speed = speed
	return true
}

func (d *drive) settled() bool { return d.Listened >= parameters.establishedAfter }

// listen learns the lines, and notes their powers if the speed was measured.
func (d *drive) listen(heard jointSpectrum, measured bool) {
	if heard.psd == nil {
		return
	}
	if !d.settled() {
		d.learn(heard.psd)
	} else if !measured {
		return
	}
	d.Powers = d.Powers[:0]
	for _, line := range d.Lines {
		d.Powers = append(d.Powers, peakNear(heard.psd, d.Speed*line.Bin))
	}
}

func (d *drive) learn(psd []float64) {
	if math.Abs(d.Stay.Speed/d.Speed-1) > parameters.speedTolerance {
		d.Stay = stay{Speed: d.Speed, Sum: make([]float64, len(psd))}
	}
	// Each counts alike, so that a knock does not bury the lines.
	floats.AddScaled(d.Stay.Sum, 1/max(floats.Sum(psd), math.SmallestNonzeroFloat32), psd)
	d.Stay.Count++
	d.Listened++
	if d.Stay.Count > d.Heard {
		d.adopt()
	}
	if d.settled() {
		d.Stay = stay{}
	}
}

func (d *drive) adopt() {
	d.Lines, d.Heard = dsp.Lines(d.Stay.Sum, driveLines), d.Stay.Count
	for i := range d.Lines {
		d.Lines[i].Bin /= d.Stay.Speed
	}
	if !d.Remounted {
		d.Usual = d.Stay.Speed
	}
}

// strongest returns the present bins of so many lines, the lowest first. It takes two lines to make a drive.
func (d *drive) strongest(count int) (bins []float64) {
	for i := 0; i < min(count, len(d.Lines)) && len(d.Lines) > 1; i++ {
		bins = append(bins, d.Speed*d.Lines[i].Bin)
	}
	slices.Sort(bins)
	return bins
}

func peakNear(psd []float64, bin float64) (peak float64) {
	for _, power := range dsp.Around(psd, bin, parameters.speedTolerance*bin) {
		peak = max(peak, power)
	}
	return peak
}

// departed reports whether the lines have left their places. Damage can bury
// them and add its own, but it cannot make their places quieter.
func (d *drive) departed(psd []float64) bool {
	var gone, all float64
	for i, line := range d.Lines {
		all += line.Weight()
		if peakNear(psd, d.Speed*line.Bin) < departedPower*d.Powers[i] {
			gone += line.Weight()
		}
	}
	return gone > departedShare*all
}

// audible reports whether the lines are heard at any speed. Where there are none to go by, it returns ifNone.
func (d *drive) audible(heard jointSpectrum, ifNone bool) bool {
	if len(d.Lines) < 2 {
		return ifNone
	}
	return dsp.BestMatch(d.Lines, heard.lines, d.Usual/widestRatio, d.Usual*widestRatio).Share >= leastMatch
}

// estimate finds the speed from the lines. In doubt it has not changed, and the result is false.
func (d *drive) estimate(heard jointSpectrum, learned []float64) bool {
	here := dsp.MatchNear(d.Lines, heard.lines, d.Speed, parameters.speedTolerance)
	best := here
	if here.Share < nearlyAsGood {
		best = dsp.BestMatch(d.Lines, heard.lines, d.Usual/widestRatio, d.Usual*widestRatio)
	}
	if best.Share < leastMatch {
		return false
	}
	// Going to a speed that has been learned can learn nothing away, and needs less evidence.
	for _, speed := range append([]float64{d.Speed}, learned...) {
		m := dsp.MatchNear(d.Lines, heard.lines, speed, parameters.speedTolerance)
		if m.Share >= nearlyAsGood*best.Share {
			d.Speed = m.Ratio
			return true
		}
	}
	// If the drive's lines are all that is heard, they are no damage, which would have added more.
	if min(best.Share, best.Explained) < nearlyAsGood && !d.departed(heard.psd) {
		return false
	}
	d.Speed = best.Ratio
	return true
}
