package health

import (
	"fmt"
	"math"
	"slices"
)

// mounting is the evidence that a sensor has come loose. It then passes the low
// frequencies only, and so would hide the impacts of any damage.
type mounting struct {
	// Attenuated counts the snapshots in a row that have lost their high frequencies.
	Attenuated int `json:"dull"`
	// Kept is the share of the usual RMS that those had at last.
	Kept float64 `json:"kept"`
}

// add takes a turning machine's rise above the usual.
func (m *mounting) add(rise measures) {
	floors := rise.floors()
	high := slices.Max(floors[floorBands*5/8:])
	tilt := high - floors[0]
	m.Attenuated = streak(m.Attenuated, high < math.Log(parameters.looseRatio) && tilt < math.Log(parameters.looseTilt))
	m.Kept = 0
	if m.Attenuated > 0 {
		m.Kept = math.Exp(high)
	}
}

// fault returns a sentence once the loss has lasted, and until then "".
func (m *mounting) fault(channel int) string {
	if m.Attenuated < parameters.lastingSnapshots {
		return ""
	}
	return fmt.Sprintf("channel %d has lost its high frequencies, which are at %.2g%% of their usual RMS: "+
		"its sensor may have come loose", channel, 100*m.Kept)
}
