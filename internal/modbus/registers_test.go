package modbus

import (
	"math"
	"slices"
	"testing"
	"time"

	"edged/diagnosis"
	"edged/internal/plant"
)

func TestEveryPartHasACode(t *testing.T) {
	for _, part := range diagnosis.Parts {
		if code := partCode(new(string(part))); code == 0 || code == unknown {
			t.Errorf("%s has %d", part, code)
		}
	}
}

func TestTheHeartbeatIsNeverZeroOrNegative(t *testing.T) {
	var beats []uint16
	for _, seconds := range []time.Duration{0, math.MaxInt16 - 1, math.MaxInt16, 1000 * math.MaxInt16} {
		beats = append(beats, read(plant.Verdict{Uptime: seconds * time.Second}, nil, 0, 1)...)
	}
	if !slices.Equal(beats, []uint16{1, math.MaxInt16, 1, 1}) {
		t.Errorf("it went %v", beats)
	}
}
