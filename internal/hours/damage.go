package hours

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// shortest is a second: no time that is taken the logarithm of may be 0.
	shortest = 1.0 / 3600
	// Damage is older than its alarm, which has therefore a head start: a share of the age, but at most so
	// many hours more than it has grown. A defect that grows in days after a healthy year then gets days.
	headStartShare, longestHeadStart = 0.1, 72
)

// The places in Terms.
const (
	ConstantTerm = iota
	// DistanceTerm is the log of the rise in level that is expected before failure.
	DistanceTerm
	surgeTerm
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
	// Weights of the Terms give the log of the median RUL against the time that the damage has lasted.
	Weights Terms `json:"weights"`
	// Spread is the standard deviation of the RUL's log, from lives that were left out.
	Spread float64 `json:"spread"`
}

// Terms returns those of a damaged bearing, and the log of the time that its damage has lasted.
func (d Damage) Terms(e Evidence) (terms Terms, logLasted float64) {
	headStart := min(headStartShare*e.Age, longestHeadStart+e.Growing)
	return Terms{
		ConstantTerm: 1,
		DistanceTerm: math.Log(d.distance(e.Level.Peak)),
		surgeTerm:    e.Surge(),
		kurtosisTerm: math.Log1p(e.Kurtosis.Peak),
		criticalTerm: e.CriticalShare(),
		HIWSANTerm:   centred(e.HIWSAN),
		ASHTerm:      centred(e.ASH),
	}, math.Log(max(e.Alarmed+headStart, shortest))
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

func (d Damage) remaining(e Evidence) distuv.LogNormal {
	const mostLog = 25 // no weights may make the hours 0 or infinite
	terms, logLasted := d.Terms(e)
	logMedian := logLasted + floats.Dot(d.Weights[:], terms[:])
	return distuv.LogNormal{Mu: min(max(logMedian, -mostLog), mostLog), Sigma: d.Spread}
}
