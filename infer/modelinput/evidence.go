package modelinput

import "math"

// The places in Evidence.
const (
	DamagedAt = iota
	CriticalAt
	// AlarmedShareAt is the share of the age spent in alarm, and CriticalShareAt the share of that spent critical.
	AlarmedShareAt
	CriticalShareAt
	// PeakAt is the level's running maximum, and SurgeAt how far the level is above its trend.
	PeakAt
	SurgeAt
	KurtosisAt
	// DamageWidth counts the inputs so far, which are those of the ASH model.
	DamageWidth
	// ExpectedAt is 1 if there is an expected life, and UsedAt then the log of the age against it.
	ExpectedAt    = DamageWidth
	UsedAt        = ExpectedAt + 1
	EvidenceWidth = UsedAt + 1
)

// Evidence is what the networks' last layers are told of the verdict and the expected life.
// It bypasses the encoders, so the closed steps do not hold it, and a bundle may take none of it.
type Evidence [EvidenceWidth]float32

// SetExpectedLife takes both in one unit, and 0 for no expected life.
func (e *Evidence) SetExpectedLife(age, expectedLife float64) {
	const newest, oldest = -5, 2 // as logarithms; training seldom goes beyond them
	e[ExpectedAt], e[UsedAt] = 0, 0
	if expectedLife > 0 {
		e[ExpectedAt] = 1
		e[UsedAt] = float32(min(max(math.Log(age/expectedLife), newest), oldest) / 2)
	}
}
