package health

import "time"

// Settings holds what a user can say of a bearing. The zero value has the defaults.
type Settings struct {
	// StoppedBelowG is DefaultStoppedBelowG if 0.
	StoppedBelowG float64
	// DegradingAboveG and CriticalAboveG are RMS levels that raise their stage whatever was learned, or 0.
	DegradingAboveG, CriticalAboveG float64
	// WarmUp is the time that passes, while the machine works, before the HI begins to learn.
	WarmUp time.Duration
}

// Verdict is what one snapshot showed.
type Verdict struct {
	Condition Condition
	// Cause explains a condition other than Running, and names each faulty channel.
	Cause string
	// Routine is true if the condition is part of the machine's duty, such as an ordinary rest.
	Routine bool
	// Dispute says how the sources of the speed disagree, or is "".
	Dispute string
	// Turning is what the snapshot adds to the age.
	Turning time.Duration
	// Faults has a sentence for each channel that was left out, and "" for the others.
	Faults []string
	// RMS is in g, over the channels without a fault, and Kurtosis is their largest.
	RMS, Kurtosis float64
	// LevelRatio is the level against the usual, and AddedPower their difference in
	// g². SpeedRatio is against the usual speed. Each is 0 if unknown.
	LevelRatio, AddedPower, SpeedRatio float64
	// HI is 0 to 1. It is known once a healthy spectrum is learned, while Running.
	HI      float64
	HIKnown bool
	// Changes has one for each channel that the HI measured.
	Changes []Change
	// TonesHz lists the steady tones that have come from elsewhere, the strongest first.
	TonesHz []float64
	// Healthy is true if a bearing past its first shift shows no sign of damage, so
	// that any that follows began later.
	Healthy bool
	// Evidence lacks the Defect, which the caller adds before Restage.
	Evidence Evidence
}
