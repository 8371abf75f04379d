// Package diagnosis says which part of a bearing is damaged, from the defect
// frequencies in its envelope spectra, and how severe a machine's vibration is. It does no I/O.
package diagnosis

// Part is what a fault can be named after. Its value is the published one.
type Part string

// The parts.
const (
	OuterRace Part = "outer_race"
	InnerRace Part = "inner_race"
	Roller    Part = "roller"
	Cage      Part = "cage"
	Gear      Part = "gear"
)

// Parts lists them all, in the order of State.Sums.
var Parts = [...]Part{OuterRace, InnerRace, Roller, Cage, Gear}

// Describe returns the part as words for people.
func (p Part) Describe() string {
	switch p {
	case OuterRace:
		return "the outer race"
	case InnerRace:
		return "the inner race"
	case Roller:
		return "a roller"
	}
	return "the " + string(p)
}

func (p Part) isRace() bool { return p == OuterRace || p == InnerRace }
