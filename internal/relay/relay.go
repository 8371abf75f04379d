// Package relay drives relay outputs from the verdict. Every relay is energised while all is
// well, so that a lost supply or a broken wire reads as a trip.
//
// The lines belong to a small process of their own, the driver, and the daemon sends it orders.
// A daemon could neither hold its lines through its own restart nor drop them when it hangs or
// is killed: on Raspberry Pi OS, a line keeps its level when its owner dies.
package relay

import (
	"fmt"
	"slices"

	"edged/acquire/board"
	"edged/health"
	"edged/internal/plant"
)

// Function is what a relay reports.
type Function string

// The functions.
const (
	// Critical and Degrading drop at that stage or a worse one.
	Critical  Function = "critical"
	Degrading Function = "degrading"
	// OK drops while a bearing is not being watched.
	OK Function = "ok"
)

// Wiring is what the driver must know of a relay. Its tags are the config's keys.
type Wiring struct {
	Pin       string   `toml:"pin"        json:"pin"`
	Function  Function `toml:"function"   json:"function"`
	ActiveLow bool     `toml:"active_low" json:"active_low"`
}

func (w Wiring) String() string { return fmt.Sprintf("%s relay on %s", w.Function, w.Pin) }

// Relay is one output.
type Relay struct {
	Wiring
	// Bearings is empty for all of them.
	Bearings     []string `toml:"bearings"`
	ReleaseOnAck bool     `toml:"release_on_ack"`
}

// Setup is a gateway's relays.
type Setup struct {
	Relays []Relay
	Lines  board.Outputs
	// Socket is the driver's.
	Socket string
}

// demand says what the verdict asks of the relay.
func (r Relay) demand(v plant.Verdict) demand {
	d := demand{Wiring: r.Wiring}
	for _, b := range v.Bearings {
		if len(r.Bearings) > 0 && !slices.Contains(r.Bearings, b.Name) {
			continue
		}
		if cause := r.cause(b); cause != "" {
			return demand{Wiring: r.Wiring, Cause: cause}
		}
		d.Hold = d.Hold || r.Function == OK && b.Status == plant.Starting
	}
	return d
}

// cause says why a bearing drops the relay, or returns "".
func (r Relay) cause(b plant.Bearing) string {
	switch {
	case r.Function == OK && b.Status == plant.SensorFault:
		return b.Name + " has a sensor fault"
	case r.Function == OK && b.Status == plant.Overdue:
		return "readings have stopped"
	case r.Function == OK || r.ReleaseOnAck && b.Acknowledged:
		return ""
	case b.Stage == health.Critical || b.Stage == health.Degrading && r.Function == Degrading:
		return fmt.Sprintf("%s is %s", b.Name, b.Stage)
	}
	return ""
}
