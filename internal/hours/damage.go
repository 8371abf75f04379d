package hours

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// shortest is a second: no time that is taken the logarithm of may be 0.
	shortest = 1.0 / 3600
	// The age counts for at most this many times the time that the damage has grown.
	// Otherwise a defect that grows in days after a sound year would get months.
	ageReach = 20
	// A defect that is heard before the level rises has shown no pace yet. It is taken to have had
	// this share of the age, and a day at most, which fades as the level rises by unseenLevel.
	unseenShare, longestUnseen, unseenLevel = 0.05, 24, 0.15
)

// The places in Terms.
const (
	ConstantTerm = iota
	// AgeTerm is the log of the age against the time in alarm.
	AgeTerm
	// DistanceTerm is the log of the rise in level that is expected before failure.
	DistanceTerm
	kurtosisTerm
	criticalTerm
	// HIWSANTerm and ASHTerm are the networks' fractions of life less one half, and 0 without them.
	HIWSANTerm
	ASHTerm
	termCount
)

// Terms is what the median RUL of a damaged bearing goes by, or their weights.
type Terms [termCount]float64

// Damage is the distribution of a damaged bearing's RUL.
type Damage struct {
	// FailureLevel and FailureSpread are the mean and standard deviation of the level at which bearings failed.
	FailureLevel  float64 `json:"failure_level"`
	FailureSpread float64 `json:"failure_spread"`
	// Weights of the Terms give the log of the median RUL against the time in alarm.
	Weights Terms `json:"weights"`
	// Spread is the standard deviation of the RUL's log, from lives that were left out.
	Spread float64 `json:"spread"`
}

// Terms returns those of a damaged bearing, and the log of its time in alarm.
func (d Damage) Terms(e Evidence) (terms Terms, logAlarmed float64) {
	unseen := min(unseenShare*e.Age, longestUnseen)*math.Exp(-e.Level.Peak/unseenLevel) + shortest
	logAlarmed = math.Log(e.Alarmed + unseen)
	age := 1 / (1/(e.Age+shortest) + 1/(ageReach*(e.Growing+unseen)))
	return Terms{
		ConstantTerm: 1,
		AgeTerm:      math.Log(age) - logAlarmed,
		DistanceTerm: math.Log(d.distance(e.Level.Peak)),
		kurtosisTerm: math.Log1p(e.Kurtosis.Peak),
		criticalTerm: e.CriticalShare(),
		HIWSANTerm:   centred(e.HIWSAN),
		ASHTerm:      centred(e.ASH),
	}, logAlarmed
}

// Reach returns the factor by which each end of the interval lies from the median.
func (d Damage) Reach() float64 { return distuv.LogNormal{Sigma: d.Spread}.Quantile(1 - Tail) }

// UsesNetworks reports whether their fractions of life count.
func (d Damage) UsesNetworks() bool { return d.Weights[HIWSANTerm] != 0 || d.Weights[ASHTerm] != 0 }

func centred(fraction *float32) float64 {
	if fraction == nil {
		return 0
	}
	return float64(*fraction) - 0.5
}

// distance returns the mean of the failure level less this one, given that it has not been reached.
func (d Damage) distance(level float64) float64 {
	const farTail = 20 // beyond which the ratio below is lost in rounding
	z := (level - d.FailureLevel) / d.FailureSpread
	if z > farTail {
		return d.FailureSpread / (z + 2/z)
	}
	return d.FailureSpread * (distuv.UnitNormal.Prob(z)/distuv.UnitNormal.CDF(-z) - z)
}

func (d Damage) remaining(e Evidence) Distribution {
	const mostLog = 25 // no weights may make the hours 0 or infinite
	terms, logAlarmed := d.Terms(e)
	logMedian := logAlarmed + floats.Dot(d.Weights[:], terms[:])
	return distuv.LogNormal{Mu: min(max(logMedian, -mostLog), mostLog), Sigma: d.Spread}
}
