package motion

import (
	"cmp"
	"math"
	"slices"
)

// Source says where a speed comes from.
type Source string

// The sources, the most trusted first.
const (
	FromTachometer Source = "the tachometer"
	FromReports    Source = "speed_topic"
	FromLines      Source = "the drive's lines"
)

// Report is a speed that the machine published.
type Report struct {
	// At is the share of the snapshot that had passed.
	At, RPM float64
}

// track is what one source says of each frame's speed, in rpm. NaN is unknown.
type track struct {
	source Source
	rpms   []float64
	// sure is true if the source itself shows that no frame's speed is a fluke.
	sure bool
}

func unknownSpeeds(frames int) []float64 { return slices.Repeat([]float64{math.NaN()}, frames) }

func known(rpm float64) bool { return rpm > 0 }

// reportedTrack gives each frame the median of its reports, or else the last one before it.
func reportedTrack(g grid, reports []Report) track {
	t, held := track{source: FromReports, rpms: make([]float64, g.count)}, reports[0].RPM
	for k := range t.rpms {
		var own []float64
		end := float64(g.start(k+1)) / float64(g.samples)
		for ; len(reports) > 0 && (reports[0].At < end || k == g.count-1); reports = reports[1:] {
			own = append(own, reports[0].RPM)
		}
		t.rpms[k] = held
		if own != nil {
			held = own[len(own)-1]
			slices.Sort(own)
			t.rpms[k] = own[len(own)/2]
		}
	}
	return t
}

// between returns the edges from one sample up to another.
func between(edges []float64, from, to int) []float64 {
	first, _ := slices.BinarySearch(edges, float64(from))
	end, _ := slices.BinarySearch(edges, float64(to))
	return edges[first:end]
}

// track gives each frame of a slew the speed between the pulses about it. No interval reaches across a rest.
func (t *Tachometer) track(g grid, slews []stretch, pulsesPerTurn float64) track {
	rpms := unknownSpeeds(g.count)
	for _, s := range slews {
		edges := between(t.edges, g.start(s.from), g.start(s.to))
		for k := s.from; k < s.to && len(edges) > 1; k++ {
			first, _ := slices.BinarySearch(edges, float64(g.start(k)))
			last, _ := slices.BinarySearch(edges, float64(g.start(k+1)))
			first = min(max(first-1, 0), len(edges)-2)
			last = max(min(last, len(edges)-1), first+1)
			rpms[k] = 60 * g.rateHz / t.interval(edges[first:last+1]) / pulsesPerTurn
		}
	}
	return track{source: FromTachometer, rpms: rpms, sure: t.regular()}
}

// regular reports whether each pulse came about when it was due: none bounced or went missing, and nothing stopped.
func (t *Tachometer) regular() bool {
	const mostRatio = 1.5
	for i := 2; i < len(t.edges); i++ {
		earlier, later := t.edges[i-1]-t.edges[i-2], t.edges[i]-t.edges[i-1]
		// An edge is placed to within a sample.
		if max(earlier, later) > mostRatio*min(earlier, later)+1 {
			return false
		}
	}
	return len(t.edges) > 2
}

// interval returns the mean one between edges, or the median if a gap may have swallowed some.
func (t *Tachometer) interval(edges []float64) float64 {
	if !t.gapped {
		return (edges[len(edges)-1] - edges[0]) / float64(len(edges)-1)
	}
	var intervals []float64
	for i := range edges[1:] {
		intervals = append(intervals, edges[i+1]-edges[i])
	}
	slices.Sort(intervals)
	return intervals[(len(intervals)-1)/2]
}

// smooth drops each speed of a slew that its neighbours do not bear out, and bridges the unknown ones between the rest.
func (t track) smooth(s stretch) {
	// Outside a start or a stop, no drive strays further from its median over so many frames each way.
	const mostChange, reach = 0.15, 4
	rpms := t.rpms[s.from:s.to]
	var kept []int
	for k, rpm := range rpms {
		around := slices.Clone(rpms[max(k-reach, 0):min(k+reach+1, len(rpms))])
		around = slices.DeleteFunc(around, func(rpm float64) bool { return !known(rpm) })
		slices.Sort(around)
		if len(around) >= min(len(rpms), 2) && math.Abs(rpm/around[len(around)/2]-1) < mostChange {
			kept = append(kept, k)
		}
	}
	smoothed := unknownSpeeds(len(rpms))
	// A few frames in a long slew fit by chance.
	for i := 0; i < len(kept) && 3*len(kept) >= len(rpms); i++ {
		from, to := kept[i], kept[min(i+1, len(kept)-1)]
		for k := from; k <= to; k++ {
			smoothed[k] = rpms[from] + (rpms[to]-rpms[from])*float64(k-from)/float64(max(to-from, 1))
		}
	}
	// Where a sure track would lose more than its very ends, the speed does swing that fast.
	const mostLost = 1.0 / 8
	lost := len(rpms) - len(kept)
	if !t.sure || s.to-s.from < len(t.rpms) || float64(lost) <= mostLost*float64(len(rpms)) {
		copy(rpms, smoothed)
	}
}

// over returns the root mean square of the known speeds among some frames, or 0. Vibration grows about with the speed.
func (t track) over(frames []int) float64 {
	var squares, count float64
	for _, k := range frames {
		if known(t.rpms[k]) {
			squares, count = squares+t.rpms[k]*t.rpms[k], count+1
		}
	}
	return math.Sqrt(squares / cmp.Or(count, 1))
}
