package health

import (
	"fmt"
	"math"
)

// The multiples of the usual values that raise Critical.
const (
	violentMultiple = 3
	// These two are for any one channel, within the band and over all of it.
	channelMultiple, hissMultiple = 3.5, 5
	// Less is needed once the spectrum has shown wear.
	wornMultiple     = 2.25
	impactsMultiple  = 2
	clippingMultiple = 1.5
	// hammeringMultiple is for the kurtosis alone.
	hammeringMultiple = 3
)

const (
	// One or two snapshots may be a knock. Impacts at an ordinary level may be work
	// on the machine, and must last longer.
	alarmPersistence     = 3
	hammeringPersistence = 20
	knockMultiple        = 5
	// A cause has gone once it has stayed under 80% of its limit for ten snapshots.
	releaseShare     = 0.8
	releaseSnapshots = 10
	// A signal that is mostly at the rails, out of the blue, is an electrical fault.
	mostHonestClipping = 0.3
)

// alarm watches the level and the impulsiveness, in any condition.
type alarm struct {
	Streak    int `json:"streak"`
	Hammering int `json:"hammering"`
	Calm      int `json:"calm"`
	// Rose is true if the last snapshot that did not clip was already loud.
	Rose bool `json:"rose"`
	// Last is the level against the usual before any knock, and Knocks counts those in a row.
	Last   float64 `json:"last"`
	Knocks int     `json:"knocks"`
}

// comparison sets a snapshot's loudness against the usual.
type comparison struct {
	// rises holds each channel's, or nil if it has none.
	rises []*loudness
	// rms and usual are in g, within the band, over those channels.
	rms, usual float64
	// The rest are the largest of any channel.
	channel, hiss, impacts, kurtosis, clipping, absolute float64
	clipped                                              bool
}

func (c comparison) multiple() float64 {
	if c.usual == 0 {
		return 0
	}
	return c.rms / c.usual
}

func (t *Tracker) compare(s Snapshot, faults []string, ratio float64) comparison {
	c, rose := comparison{rises: make([]*loudness, len(s.Channels))}, t.Alarm.Rose || t.OnsetReached()
	var now, usual meanSquare
	for i, expected := range t.expectedLevels(ratio) {
		channel := s.Channels[i]
		overloaded := channel.overloaded() && channel.steady() > flatBelowG
		c.clipped = c.clipped || overloaded
		if faults[i] != "" && !(overloaded && (rose || channel.Clipped < mostHonestClipping)) {
			continue
		}
		if c.absolute = max(c.absolute, channel.steady()); expected == nil {
			continue
		}
		heard := t.loudnessOf(channel, s.BinHz)
		rise := heard.minus(*expected)
		now.add(math.Exp(heard[inBand]))
		usual.add(math.Exp(expected[inBand]))
		c.rises[i], c.hiss, c.kurtosis = &rise, max(c.hiss, math.Exp(rise[wholeBand])), max(c.kurtosis, math.Exp(rise[kurtosis]))
		c.channel = max(c.channel, math.Exp(rise[inBand]))
		if c.impacts = max(c.impacts, math.Exp(min(rise[wholeBand], rise[kurtosis]))); overloaded && rose {
			c.clipping = max(c.clipping, math.Exp(rise[inBand]))
		}
	}
	c.rms, c.usual = now.root(), usual.root()
	return c
}

// cause returns the worst measure as a share of its limit, and that in words.
func (c comparison) cause(worn bool, criticalAboveG float64) (severity float64, words func() string) {
	consider := func(measure, limit float64, format string, args ...any) {
		if limit > 0 && measure/limit >= severity {
			severity, words = measure/limit, func() string { return fmt.Sprintf(format, append(args, measure, limit)...) }
		}
	}
	limit := float64(violentMultiple)
	if worn {
		limit = wornMultiple
		consider(c.impacts, impactsMultiple, "impacts have taken both the level and the kurtosis of a channel to at least %.1f times the usual (limit %g)")
	}
	consider(c.clipping, clippingMultiple, "the level rose until the converter clipped, and is at least %.1f times the usual (limit %g)")
	consider(c.hiss, hissMultiple, "a channel's level over its whole band is %.1f times the usual (limit %g)")
	consider(c.channel, channelMultiple, "a channel's level is %.1f times the usual (limit %g)")
	consider(c.absolute, criticalAboveG, "a channel has %.3g g RMS (critical_above_g is %g)")
	consider(c.multiple(), limit, "vibration is %.3g g RMS against the usual %.3g g: %.1f times as much (limit %g)", c.rms, c.usual)
	return severity, words
}

// add returns why the stage must be Critical, or "".
func (a *alarm) add(c comparison, condition Condition, worn bool, criticalAboveG float64) string {
	severity, words := c.cause(worn, criticalAboveG)
	// The kurtosis of a machine at rest or on its way says nothing.
	hammering := 0.0
	if condition != Stopped {
		hammering = c.kurtosis / hammeringMultiple
	}
	a.Streak, a.Hammering = streak(a.Streak, severity > 1), streak(a.Hammering, hammering > 1)
	// Only a running machine can show that the cause has gone.
	if calm := max(severity, hammering) < releaseShare; !calm || condition == Running && c.usual > 0 {
		a.Calm = streak(a.Calm, calm)
	}
	if !c.clipped && c.usual > 0 {
		a.Rose = c.multiple() > clippingMultiple
	}
	switch {
	case a.Streak >= alarmPersistence:
		return fmt.Sprintf("%s, and has been over a limit for %d snapshots", words(), a.Streak)
	case a.Hammering >= hammeringPersistence:
		return fmt.Sprintf("there are steady impacts: the kurtosis is %.1f times the usual, and has been over %d times for %d snapshots",
			c.kurtosis, hammeringMultiple, a.Hammering)
	}
	return ""
}

// knocked reports whether a running snapshot is a jump in level that has not yet lasted.
func (a *alarm) knocked(c comparison) bool {
	a.Knocks = streak(a.Knocks, a.Last > 0 && c.multiple() > knockMultiple*a.Last)
	if a.Knocks > 0 && a.Knocks < alarmPersistence {
		return true
	}
	a.Last = c.multiple()
	return false
}

// streak counts how many times in a row something has held.
func streak(count int, holds bool) int {
	if holds {
		return count + 1
	}
	return 0
}

// meanSquare joins the RMS levels of channels.
type meanSquare struct{ sum, count float64 }

func (m *meanSquare) add(rms float64) { m.sum, m.count = m.sum+rms*rms, m.count+1 }

func (m *meanSquare) root() float64 { return math.Sqrt(m.sum / max(m.count, 1)) }
