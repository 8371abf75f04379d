package recording

import (
	"regexp"
	"slices"
	"strings"

	"edged/dsp"
)

// quantity is what a unit measures.
type quantity int

const (
	unstated quantity = iota
	acceleration
	duration
	frequency
	// uncalibrated is a sensor's output, which only its sensitivity turns into g.
	uncalibrated
	unrelated
	// unknown is stated, but not in the table of units.
	unknown
)

type unit struct {
	name string
	of   quantity
	// size is in g, in seconds or in Hz.
	size float64
}

// units holds each spelling in lower case. U+FFFD is what becomes of "²", "µ" and
// "°" in a file that is not Unicode.
var units = func() map[string]unit {
	all := map[string]unit{}
	add := func(of quantity, size float64, spellings string) {
		for spelling := range strings.FieldsSeq(spellings) {
			all[strings.ToLower(spelling)] = unit{strings.Fields(spellings)[0], of, size}
		}
	}
	add(acceleration, 1, "g gs g's gn gpk gpeak g-force")
	add(acceleration, 1e-3, "mg millig milli-g milli_g")
	add(acceleration, 1e-6, "µg μg \ufffdg ug microg micro-g micro_g")
	add(acceleration, 0.01/dsp.Gravity, "Gal")
	const perSecondSquared = "@/s² @/s2 @/s^2 @/s**2 @/s/s @/sec2 @/sec^2 @/sec² @/s\ufffd " +
		"@s-2 @s^-2 @s⁻² @s2 @ps2 @_s2"
	lengths := map[string]float64{"m": 1, "cm": 0.01, "mm": 1e-3, "µm": 1e-6, "um": 1e-6, "in": 0.0254, "ft": 0.3048}
	for length, metres := range lengths {
		add(acceleration, metres/dsp.Gravity, strings.ReplaceAll(perSecondSquared, "@", length))
	}
	add(duration, day.Seconds(), "d day days")
	add(duration, 3600, "h hr hrs hour hours")
	add(duration, 60, "min mins minute minutes")
	add(duration, 1, "s sec sec. secs second seconds")
	add(duration, 1e-3, "ms msec millis millisecond milliseconds")
	add(duration, 1e-6, "µs μs \ufffds us usec micros microsecond microseconds")
	add(duration, 1e-9, "ns nsec nanos nanosecond nanoseconds")
	add(frequency, 1.0/60, "rpm 1/min r/min rev/min")
	add(frequency, 1, "Hz sps S/s Sa/s samples/s")
	add(frequency, 1e3, "kHz ksps kS/s kSa/s")
	add(uncalibrated, 0, "V volt volts voltage")
	add(uncalibrated, 0, "mV millivolt millivolts")
	add(uncalibrated, 0, "counts lsb")
	const others = "mm/s m/s in/s ips mm_s mmps mm µm um mil mils °C \ufffdC °F degC Pa hPa kPa psi dB mA % " +
		"°/s deg/s rad/s dps µT μT uT gauss Nm kN"
	for name := range strings.FieldsSeq(others) {
		add(unrelated, 0, name)
	}
	return all
}()

var (
	bracketed = regexp.MustCompile(`[(\[{（]([^()\[\]{}（）]+)[)\]}）]`)
	// noUnit is what stands in a unit's place without being one: a dash, a number or an axis.
	noUnit = regexp.MustCompile(`(?i)^(?:[-?\s]*|\d+|none|.*units?|(?:` + axisWords + `)(?:[- ]?axis)?)$`)
	// unitLike ends a name as only a unit does, as in "x km/s2", "x_µV", "mV/g" and "x 0.1 g".
	unitLike = regexp.MustCompile(`[^\s_]*(?:/s(?:ec)?\^?[2²]?|[µμ]\pL+|V/g|(?:\.|\^-?|\de-)\d+ ?m?g)$`)
	// namesVolts matches the names that instruments give, as in "Voltage_0" and "CH1V".
	namesVolts = regexp.MustCompile(`(?i)volt|^ch\d+v$`)
	// amount ends a title, as in "Pump at 1500 rpm", and is no column's unit.
	amount = regexp.MustCompile(`\d\d \S+$`)
)

func (u unit) isKnown() bool { return u.of != unstated && u.of != unknown }

// isOther reports whether the unit rules out an accelerometer.
func (u unit) isOther() bool { return u.of == duration || u.of == frequency || u.of == unrelated }

func lookUp(spelling string) unit {
	return units[strings.ToLower(strings.ReplaceAll(strings.Trim(spelling, "()[]{}"), " ", ""))]
}

// statedUnit reads text that stands where a unit belongs.
func statedUnit(text string) unit {
	u := unitOf(text)
	text = strings.Trim(text, "()[]{} ")
	if u.of == unstated && !noUnit.MatchString(text) {
		return unit{name: text, of: unknown}
	}
	return u
}

// unitOf finds the unit in "X (g)", "X [m/s2] peak", "x_mv", "t/ms" or "Volt".
func unitOf(label string) unit {
	var strange unit
	if like := unitLike.FindString(label); like != "" && !lookUp(like).isKnown() {
		return unit{name: like, of: unknown}
	}
	for _, m := range bracketed.FindAllStringSubmatch(label, -1) {
		if u := lookUp(m[1]); u.isKnown() {
			return u
		}
		if !noUnit.MatchString(m[1]) {
			strange = unit{name: m[1], of: unknown}
		}
	}
	for end, more := label, true; more; {
		u := units[strings.ToLower(strings.ReplaceAll(end, " ", ""))]
		if u.isKnown() && u.isOther() && amount.MatchString(label) {
			return strange
		}
		if u.isKnown() {
			return u
		}
		at := strings.IndexAny(end, " _/,:-")
		end, more = end[at+1:], at >= 0
	}
	if strange.of == unstated && namesVolts.MatchString(label) {
		return units["v"]
	}
	return strange
}

// unitsFor spreads the units that a file lists apart from its columns over that many channels:
// in order if there is one for each. Otherwise they must agree, or none can be trusted.
func unitsFor(channels int, listed []unit) []unit {
	if len(listed) == channels {
		return listed
	}
	var general unit
	for _, u := range listed {
		switch {
		case u.of == unstated || u == general:
		case general.of == unstated:
			general = u
		default:
			general = unit{name: general.name + " or " + u.name, of: uncalibrated}
		}
	}
	return slices.Repeat([]unit{general}, channels)
}
