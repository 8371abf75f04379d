package health

import (
	"fmt"
	"math"
)

// A signal that is mostly at the rails, out of the blue, is an electrical fault.
const mostHonestClipping = 0.3

// levels sets a snapshot's against the usual.
type levels struct {
	// rms and usual are in g, within the sensor's band, over the channels that have a baseline.
	// broadband is the part of rms that the floors have kept up with.
	rms, broadband, usual meanSquare
	// The rest are the largest of any channel. absolute is in g, and the others are multiples of the usual.
	channel, channelBroadband, wholeBand, wholeBroadband, impacts, clipping, absolute float64
}

func (l *levels) add(c Channel, a analysed, u usual) {
	l.absolute = max(l.absolute, c.steady())
	if !u.known {
		return
	}
	d := a.against(u)
	usual, multiple := math.Exp(u.measures[inBand]), math.Exp(d.rise[inBand])
	broadband := min(multiple, math.Exp(d.broadband))
	l.usual.add(usual)
	l.rms.add(usual * multiple)
	l.broadband.add(usual * broadband)
	l.channel, l.channelBroadband = max(l.channel, multiple), max(l.channelBroadband, broadband)
	l.wholeBand = max(l.wholeBand, math.Exp(d.rise[wholeBand]))
	allFloors := a.measures.broadband(floorBands) - u.broadband(floorBands)
	l.wholeBroadband = max(l.wholeBroadband, math.Exp(min(d.rise[wholeBand], allFloors)))
	l.impacts = max(l.impacts, math.Exp(min(d.rise[wholeBand], d.rise[kurtosis])))
	if c.overloaded() {
		l.clipping = max(l.clipping, multiple)
	}
}

func (l *levels) multiple() float64 {
	if l.usual.count == 0 {
		return 0
	}
	return l.rms.root() / l.usual.root()
}

// check is one value against its limit, which is 0 if there is none. The format takes args, and then both.
type check struct {
	value, limit float64
	format       string
	args         []any
}

func (l *levels) overall(level meanSquare, limit float64) check {
	const format = "vibration is %.3g g RMS against the usual %.3g g: %.1f times as much (limit %g)"
	return check{level.root() / max(l.usual.root(), flatBelowG), limit, format, []any{level.root(), l.usual.root()}}
}

func oneChannel(multiple float64) check {
	return check{multiple, parameters.channelRatio, "a channel's level is %.1f times the usual (limit %g)", nil}
}

func wholeBandOfOne(multiple, limit float64) check {
	return check{multiple, limit, "a channel's level over its whole band is %.1f times the usual (limit %g)", nil}
}

func (l *levels) clipped(limit float64) check {
	const format = "the level rose until the converter clipped, and is at least %.1f times the usual (limit %g)"
	return check{l.clipping, limit, format, nil}
}

// limit is the evidence that any of some checks fails.
type limit struct {
	// Over counts the snapshots in a row beyond it, and Calm those well within.
	Over int `json:"over"`
	Calm int `json:"calm"`
}

// add takes a snapshot's checks. Only a running machine can show that a cause has gone.
func (l *limit) add(running bool, snapshots int, checks ...check) (f Finding) {
	var worst check
	share := 0.0
	for _, c := range checks {
		if c.limit > 0 && c.value/c.limit >= share {
			worst, share = c, c.value/c.limit
		}
	}
	if running || share >= parameters.releaseShare {
		l.Calm = streak(l.Calm, share < parameters.releaseShare)
	}
	if running || share > 1 {
		l.Over = streak(l.Over, share > 1)
	}
	f.Gone = l.Calm >= parameters.lastingSnapshots
	if share > 1 && l.Over >= snapshots {
		f.Reason = fmt.Sprintf(worst.format, append(worst.args, worst.value, worst.limit)...) +
			fmt.Sprintf(", and has been over a limit for %d snapshots", l.Over)
	}
	return f
}

// limits watches the level in any condition, whatever makes it.
type limits struct {
	Violent limit `json:"violent"`
	Tonal   limit `json:"tonal"`
	Severe  limit `json:"severe"`
	Warning limit `json:"warning"`
	// Rose is true if the last snapshot that did not clip was already loud.
	Rose bool `json:"rose"`
}

// trusts reports whether the level of a channel that clips is the machine's own.
func (m *limits) trusts(c Channel) bool {
	return c.overloaded() && c.steady() > flatBelowG && (m.Rose || c.Clipped < mostHonestClipping)
}

func (m *limits) add(l levels, running bool, severeRatio float64, settings Settings, e *Evidence) {
	running = running && l.multiple() > 0
	// A converter that clips hides a part of the level, and all other evidence.
	clipping := parameters.clippedRatio
	if m.Rose {
		clipping = parameters.clippingRatio
	}
	e.Violent = m.Violent.add(running, parameters.limitSnapshots,
		l.clipped(clipping),
		wholeBandOfOne(l.wholeBroadband, parameters.wholeBandRatio),
		wholeBandOfOne(l.wholeBand, parameters.tonesRatio),
		oneChannel(l.channelBroadband),
		check{l.absolute, settings.CriticalAboveG, "a channel has %.3g g RMS (critical_above_g is %g)", nil},
		l.overall(l.broadband, parameters.violentRatio))
	e.Tonal = m.Tonal.add(running, parameters.tonalSnapshots,
		wholeBandOfOne(l.wholeBand, parameters.wholeBandRatio),
		oneChannel(l.channel),
		l.overall(l.rms, parameters.violentRatio))
	e.Severe = m.Severe.add(running, parameters.limitSnapshots,
		l.clipped(parameters.clippingRatio),
		check{l.impacts, parameters.impactsRatio, "impacts have taken both the level and the kurtosis of a channel " +
			"to at least %.1f times the usual (limit %g)", nil},
		l.overall(l.rms, severeRatio))
	e.Warning = m.Warning.add(running, parameters.limitSnapshots,
		check{l.absolute, settings.DegradingAboveG, "a channel has %.3g g RMS (degrading_above_g is %g)", nil})
	if l.clipping == 0 && l.multiple() > 0 {
		m.Rose = l.multiple() > parameters.clippingRatio
	}
}
