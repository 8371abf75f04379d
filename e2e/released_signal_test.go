package e2e

import (
	encoding "encoding/binary"
	"math"
	"math/rand/v2"
)

// The machine behind the released stores. They go on from this very signal, so it
// never changes, and does not come from the product's simulator, which may.
const (
	releasedConfig = `gateway = "rig"
state_dir = "state"
snapshot = "2s"
page.listen = "off"
mqtt.broker = %q
source = { kind = "pipe", pipe = { channels = 2, format = "f32le", live = false } }
[[bearing]]
name = "main"
channels = [1, 2]
rpm = 600
rollers = 9
roller_mm = 8
pitch_mm = 40
drive_hz = [47]
`
	releasedRateHz, releasedFrames = 2000, 4000
)

// releasedSignal returns snapshots from, up to to, as a pipe takes them.
func releasedSignal(from, to int) (data []byte) {
	const voltsPerG, outerRaceHz, ringHz, ringSeconds = 0.5, 36, 610, 0.004
	for n := from; n < to; n++ {
		// Three visits earn the slow speed a baseline, and later ones use it.
		speed := 1.0
		if n >= 40 && n < 72 && n%16 >= 8 || n >= 72 && n < 110 || n >= 300 && n%50 >= 10 && n%50 < 18 {
			speed = 0.7
		}
		// A defect grows from 300 to 340, and runs away from 410.
		impactG := 0.0015*float64(min(max(n-300, 0), 40)) + 0.008*float64(min(max(n-410, 0), 60))
		noise := rand.New(rand.NewPCG(1, uint64(n)))
		for i := range releasedFrames {
			t := float64(i) / releasedRateHz
			sinceImpact := math.Mod(t, 1/(outerRaceHz*speed))
			g := impactG * math.Exp(-sinceImpact/ringSeconds) * math.Sin(2*math.Pi*ringHz*sinceImpact)
			for _, hz := range []float64{47, 94, 141, 210} {
				g += math.Sin(2*math.Pi*hz*speed*t) / hz
			}
			for _, gain := range []float64{1, 0.6} {
				volts := voltsPerG * speed * (gain*g + 0.02*(noise.Float64()+noise.Float64()-1))
				data = encoding.LittleEndian.AppendUint32(data, math.Float32bits(float32(volts)))
			}
		}
	}
	return data
}
