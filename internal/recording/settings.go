package recording

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

const (
	// A rate that rests on a unit that is not stated is believed only from here on.
	slowestUnstatedHz = 50
	// A speed without a unit is in rpm from here on. Below, it may as well be in Hz.
	slowestUnstatedRPM = 200
)

// setting is a number that a file states beside its samples.
type setting struct {
	name  string
	value float64
	unit  unit
	// doubt is its relative uncertainty, from being rounded.
	doubt float64
}

// These match the words of a setting's name, which may end in its unit.
var (
	rateName = regexp.MustCompile(`(?:\bsampl\w* ?(?:rate|freq\w*)|^(?:f ?s|sr|s ?rate|f ?sampl?e?|odr))(?: k? ?hz)?$`)
	stepName = regexp.MustCompile(
		`(?:\bsampl\w* ?(?:interval|period)|^(?:delta ?[xt]|d ?t|time ?step|(?:x ?)?increment))(?: [mµun]?s)?$`)
	bareRateName = regexp.MustCompile(`^rate(?: k? ?hz)?$`)
	speedName    = regexp.MustCompile(`^(?:[a-z] |shaft |motor |rotor |rotation\w* |rotating |running )?(?:speed|rpm)` +
		`(?: rpm| hz)?$`)
	shaftRateName = regexp.MustCompile(`^(?:shaft|rotation\w*|rotating) ?(?:rate|freq\w*|hz)(?: hz)?$`)
)

// sampleRate returns the rate that the settings agree on, or 0.
func sampleRate(settings []setting) float64 {
	if rates := valuesOf(settings, setting.rateHz); len(rates) > 0 {
		return agreed(rates)
	}
	return agreed(valuesOf(settings, func(s setting) float64 {
		if hz := s.hertz(bareRateName); hz >= slowestUnstatedHz {
			return hz
		}
		return 0
	}))
}

// shaftRPM returns the speed that the settings agree on, or 0.
func shaftRPM(settings []setting) float64 {
	speeds := valuesOf(settings, setting.rpm)
	// Beside the sample rate, a much lower "rate" is the shaft's.
	rateHz := agreed(valuesOf(settings, setting.rateHz))
	shaftHz := agreed(valuesOf(settings, func(s setting) float64 { return s.hertz(bareRateName) }))
	if len(speeds) == 0 && shaftHz < rateHz/20 {
		return 60 * shaftHz
	}
	return agreed(speeds)
}

func (s setting) rateHz() float64 {
	hz := s.hertz(rateName)
	if stepName.MatchString(wordsOf(s.name)) && s.value > 0 {
		step := pace{step: s.value, doubt: s.doubt}
		if s.unit.of == duration {
			return step.rateHz(s.unit.size)
		}
		if s.unit.of == unstated {
			hz = step.rateHz(1)
		}
	}
	if s.unit.of == unstated && hz < slowestUnstatedHz {
		return 0
	}
	return hz
}

func (s setting) rpm() float64 {
	switch {
	case !speedName.MatchString(wordsOf(s.name)):
		return 60 * s.hertz(shaftRateName)
	case s.unit.of == frequency:
		return s.value * (60 * s.unit.size)
	case s.unit.of == unstated && (s.value >= slowestUnstatedRPM || strings.HasSuffix(wordsOf(s.name), "rpm")):
		return s.value
	}
	return 0
}

// hertz is the value of a setting with such a name, and 0 for another.
func (s setting) hertz(name *regexp.Regexp) float64 {
	if !name.MatchString(wordsOf(s.name)) || s.unit.of != unstated && s.unit.of != frequency {
		return 0
	}
	return s.value * cmp.Or(s.unit.size, 1)
}

func valuesOf(settings []setting, value func(setting) float64) (all []float64) {
	for _, s := range settings {
		if v := value(s); v > 0 && !math.IsInf(v, 0) {
			all = append(all, v)
		}
	}
	return all
}

// agreed returns the first value, or 0 if there is none or another differs.
func agreed(values []float64) float64 {
	if len(values) == 0 || slices.Max(values) > (1+rateTolerance)*slices.Min(values) {
		return 0
	}
	return values[0]
}
