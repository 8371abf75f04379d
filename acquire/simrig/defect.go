package simrig

import (
	"math"
	"math/rand/v2"
)

// Fault is the part that wears out.
type Fault string

// The faults.
const (
	OuterRace Fault = "outer_race"
	InnerRace Fault = "inner_race"
	Roller    Fault = "roller"
	Cage      Fault = "cage"
	Gear      Fault = "gear"
	// Motor knocks once in each of its turns, while the bearing stays sound.
	Motor Fault = "motor"
)

// Faults lists them all.
var Faults = []Fault{OuterRace, InnerRace, Roller, Cage, Gear, Motor}

// defect is how a fault strikes.
type defect struct {
	hz float64
	// jitter is the scatter of an impact's moment, in periods.
	jitter float64
	// force returns the share of the full force that impact n has.
	force func(n float64) float64
}

// strike draws an impact's delay in periods, and a factor on its force. Rollers slip, so neither repeats exactly.
func (d defect) strike(rng *rand.Rand) (slip, force float64) {
	slip = d.jitter * rng.NormFloat64()
	return slip, 0.7 + 0.6*rng.Float64()
}

var defects = map[Fault]defect{
	// The outer ring stands still, so its defect stays under the load.
	OuterRace: {outerRaceHz, 0.01, even},
	InnerRace: {innerRaceHz, 0.01, func(n float64) float64 { return loadAt(n * rotationHz / innerRaceHz) }},
	// A roller's defect meets the races in turn, and the inner one is further from the sensors.
	Roller: {2 * rollerHz, 0.01, func(n float64) float64 {
		return loadAt(n*cageHz/(2*rollerHz)) * (1 - 0.3*math.Abs(math.Mod(n, 2)))
	}},
	// A broken pocket lets its rollers collide as it enters the load: seldom, and hard.
	Cage: {cageHz, 0.002, func(float64) float64 { return 4 }},
	// Pitted teeth strike at each mesh, harder on the high side of the ring's runout.
	Gear: {gearMeshHz, 0.002, func(n float64) float64 {
		return 0.6 + 0.15*math.Cos(2*math.Pi*n*rotationHz/gearMeshHz)
	}},
	Motor: {motorHz, 0.002, even},
}

func even(float64) float64 { return 1 }

// loadAt returns the load on a roller after so many turns round the ring, by
// Stribeck's distribution for line contact. An axial load widens the zone to 220 degrees.
func loadAt(turns float64) float64 {
	const zone = 0.67
	return math.Pow(max(1-(1-math.Cos(2*math.Pi*turns))/(2*zone), 0), 10.0/9)
}
