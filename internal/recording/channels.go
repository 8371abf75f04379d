package recording

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Values without a unit are not in g if they pass these. At rest, a sensor reads 1 g at most.
const (
	mostMeanG = 2
	mostRMSG  = 100
)

// channelSet decides which columns of a table or a MAT file are accelerations, and in what unit.
type channelSet struct {
	path    string
	columns []column
	// numbered holds the indexes of the columns that --channels counts, and chosen of those that are read.
	numbered, chosen []int
	// gPerUnit has an entry for each chosen column.
	gPerUnit []float64
	// tacho is the channel with pulses, or 0.
	tacho int
}

// evidence is how sure it is that a column holds vibration.
type evidence int

const (
	ruledOut evidence = iota
	doubtful
	possible
	stated
)

// weigh returns the evidence for a column, and why that may not be enough.
func (s *channelSet) weigh(i int) (evidence, string) {
	switch c := s.columns[i]; {
	case c.unit.isOther():
		return ruledOut, "is in " + c.unit.name + ", which is not an acceleration"
	case c.isSparse:
		return ruledOut, "is mostly empty"
	case c.unit.of != acceleration && otherName.MatchString(c.words):
		return ruledOut, "is named as something else than acceleration"
	case derivedName.MatchString(c.words) || c.isMagnitudeOf(s.columns[max(i-3, 0):i]):
		return doubtful, "is not an axis of an accelerometer"
	case c.unit.of == acceleration || accelerationName.MatchString(c.words):
		return stated, ""
	case c.unit.of == unknown:
		return doubtful, fmt.Sprintf("is in %.20s, a unit that edged does not know", c.unit.name)
	case c.isPulseTrain():
		return doubtful, "holds pulses"
	}
	return possible, "is not marked as an acceleration, as others are"
}

// describe takes the channels with the best evidence for the usual ones.
func (s *channelSet) describe() (all contents) {
	best := doubtful
	weights := make([]evidence, len(s.numbered))
	reasons := make([]string, len(s.numbered))
	for n, i := range s.numbered {
		if n+1 != s.tacho {
			weights[n], reasons[n] = s.weigh(i)
		}
		best = max(best, weights[n])
	}
	for n, i := range s.numbered {
		all.names = append(all.names, s.columns[i].name)
		if weights[n] == best {
			all.usual = append(all.usual, n+1)
		} else if n+1 != s.tacho {
			all.leftOut = append(all.leftOut, fmt.Sprintf("%s, channel %d, %s", s.columns[i].title, n+1, reasons[n]))
		}
	}
	for i, c := range s.columns {
		if otherName.MatchString(c.words) && !slices.Contains(s.numbered, i) {
			all.leftOut = append(all.leftOut, c.title+" is no vibration")
		}
	}
	return all
}

// pick settles the chosen columns' scale, and tells it in a choice.
func (s *channelSet) pick(channels []int, scale float64) (picked choice, err error) {
	var told []string
	for _, channel := range channels {
		i := s.numbered[channel-1]
		c := s.columns[i]
		s.chosen = append(s.chosen, i)
		if channel == s.tacho {
			s.gPerUnit = append(s.gPerUnit, 1)
			told = append(told, fmt.Sprintf("channel %d is %s, the tachometer", channel, c.title))
			continue
		}
		if err := s.checkScale(c, scale); err != nil {
			return picked, fmt.Errorf("%s: %s %w", s.path, c.title, err)
		}
		s.gPerUnit = append(s.gPerUnit, cmp.Or(scale, c.unit.size, 1))
		var how string
		switch {
		case scale > 0:
			how = fmt.Sprintf(" at %g g a unit", scale)
		case c.unit.of == acceleration:
			how = " in " + c.unit.name
		default:
			how, picked.assumesG = ", taken to be in g", true
		}
		told = append(told, fmt.Sprintf("channel %d is %s%s", channel, c.title, how))
	}
	picked.values = strings.Join(told, "; ")
	return picked, nil
}

// checkScale catches the ways in which a column would be misread as g.
func (s *channelSet) checkScale(c column, scale float64) error {
	const advice = "give the g in one unit with --scale, or pick other columns with --channels"
	switch {
	case c.unit.isOther():
		return fmt.Errorf("is in %s, which is not an acceleration: pick the vibration with --channels", c.unit.name)
	case scale > 0 || c.unit.of == acceleration:
		return nil
	case c.unit.of == unknown:
		return fmt.Errorf("is in %.20s, a unit that edged does not know: %s", c.unit.name, advice)
	case c.unit.of == uncalibrated:
		return fmt.Errorf("is in %s: give the g in one unit with --scale "+
			"(a sensor of 100 mV/g has 10 in a V, and 0.01 in a mV)", c.unit.name)
	}
	gravity := s.meanVector()
	var scales []string
	for _, name := range []string{"m/s2", "mg", "cm/s2", "mm/s2"} {
		if u := units[name]; math.Abs(gravity*u.size-1) < 0.05 {
			scales = append(scales, fmt.Sprintf("%.5g for %s", u.size, u.name))
		}
	}
	if len(scales) > 0 {
		return fmt.Errorf("has no unit, and the axes' mean of %.4g looks like gravity in another unit than g: "+
			"give --scale %s, or 1 for g", gravity, strings.Join(scales, ", "))
	}
	switch {
	case !c.fractional && c.deviation > 0:
		return errors.New("holds only whole numbers, so it is not in g: " + advice)
	case math.Abs(c.mean) > mostMeanG || c.deviation > mostRMSG:
		return fmt.Errorf("has no unit, and a mean of %.4g with an RMS of %.3g about it is unlikely in g: %s",
			c.mean, c.deviation, advice)
	}
	return nil
}

// meanVector is the length of the mean of the usual channels without a unit: gravity, if they are axes that feel it.
func (s *channelSet) meanVector() (length float64) {
	for _, channel := range s.describe().usual {
		if c := s.columns[s.numbered[channel-1]]; c.unit.of == unstated {
			length = math.Hypot(length, c.mean)
		}
	}
	return length
}

// steadyColumns offers those that hardly vary as settings, since one may be the shaft's speed.
func (s *channelSet) steadyColumns() (all []setting) {
	for _, c := range s.columns {
		if c.deviation < 0.02*c.mean {
			all = append(all, setting{name: c.name, value: c.mean, unit: c.unit})
		}
	}
	return all
}
