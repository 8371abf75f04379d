package dsp

import "math"

// Weight is a line's say in a match: its prominence up to 20 dB, so that no one line outvotes the others.
func (l Line) Weight() float64 { return min(l.Prominence, 2*math.Ln10) }

// Match is how well a set of known lines, all moved by one ratio, explains those that were heard.
// It is zero unless two of them fit.
type Match struct {
	Ratio float64
	// Found counts the known lines that were heard, and Share is their weight against that of all.
	Found int
	Share float64
	// Explained is the share of the heard lines that they account for.
	Explained float64
}

// BestMatch tries each ratio within bounds that puts a known line on a heard one. At most 64 may be heard.
func BestMatch(known, heard []Line, lowest, highest float64) (best Match) {
	for _, line := range known {
		for _, h := range heard {
			if ratio := h.Bin / line.Bin; ratio >= lowest && ratio <= highest {
				if m := matchAt(known, heard, ratio); m.Share > best.Share {
					best = m
				}
			}
		}
	}
	return best
}

// MatchNear also tries the ratio itself, since coarse bins misplace a line by more than the tolerance.
func MatchNear(known, heard []Line, ratio, tolerance float64) Match {
	near, at := BestMatch(known, heard, ratio*(1-tolerance), ratio*(1+tolerance)), matchAt(known, heard, ratio)
	if at.Share > near.Share {
		return at
	}
	return near
}

func matchAt(known, heard []Line, ratio float64) (m Match) {
	// A peak is placed to within a third of a bin, and wanders with the load.
	const slackBins, slackShare = 0.35, 0.004
	var taken uint64
	var found, all, products, squares float64
	for _, line := range known {
		all += line.Weight()
		want := ratio * line.Bin
		for i, h := range heard {
			if math.Abs(h.Bin-want) <= slackBins+slackShare*want && taken>>i&1 == 0 {
				taken |= 1 << i
				m.Found++
				found += min(line.Weight(), h.Weight())
				products, squares = products+h.Bin*line.Bin, squares+line.Bin*line.Bin
				break
			}
		}
	}
	if m.Found < 2 {
		return Match{}
	}
	var explained, allHeard float64
	for i, h := range heard {
		allHeard += h.Prominence * h.Prominence
		if taken>>i&1 == 1 {
			explained += h.Prominence * h.Prominence
		}
	}
	m.Ratio, m.Share, m.Explained = products/squares, found/all, explained/allHeard
	return m
}
