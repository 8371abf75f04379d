package e2e

import (
	encoding "encoding/binary"
	"fmt"
	"io"
	"testing"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/internal/testkit"
)

// fedSource starts the config of a fed daemon.
const fedSource = `source = { kind = "pipe", pipe = { channels = 2, format = "f32le", live = false } }
sensors.mv_per_g = 1000
`

// fedConfig describes the same two bearings as writeConfig.
func fedConfig(t *testing.T, broker string) string {
	return configWith(t, fedSource+"mqtt.broker = %q\n"+radialAndAxial, broker)
}

// fed is a daemon that gets a sound bearing's signal from the test. Its time passes only
// when the test says so, however fast or busy the machine is.
type fed struct {
	technician
	*process
	// gains scale each channel's signal.
	gains [simrig.Channels]float64

	pipe   io.Writer
	rig    *simrig.Rig
	second int64
	// readings counts those of each bearing since the daemon's start.
	readings int
}

func startFed(t *testing.T, config string) *fed {
	f := &fed{technician: technician{t, config}, gains: [...]float64{1, 1}, rig: testkit.Rig(1, 100_000)}
	f.restart()
	return f
}

// restart follows a stop. The signal goes on from where it was.
func (f *fed) restart() {
	f.Helper()
	f.process, f.readings = prepare(f.T, binary("edged"), "run", "--config", f.config), 0
	var err error
	f.pipe, err = f.StdinPipe()
	testkit.Check(f.T, err)
	f.start(f.T).stderr.waitFor(f.T, "is watching")
}

// feed gives some seconds of the signal, and returns the status once their readings are stored.
func (f *fed) feed(seconds int) status {
	f.Helper()
	var block acquire.Block
	frames := make([]float32, 0, simrig.Channels*simrig.RateHz)
	for range seconds {
		f.rig.Second(&block, f.second)
		f.second++
		frames = frames[:0]
		for i := range block.Frames() {
			frames = append(frames, float32(f.gains[0]*block.Samples[0][i]), float32(f.gains[1]*block.Samples[1][i]))
		}
		testkit.Check(f.T, encoding.Write(f.pipe, encoding.LittleEndian, frames))
	}
	f.readings += seconds
	waitForStatus(f.T, f.config, fmt.Sprint(f.readings, " snapshots"), func(s status) bool {
		return s.Readings == f.readings*len(s.Bearings)
	})
	// The status is not taken all at once, so that one may have older readings than its count.
	return waitForStatus(f.T, f.config, "the status", func(status) bool { return true })
}

// feedUntil feeds until the first bearing's reading has these keys and values, and returns it.
func (f *fed) feedUntil(want reading) reading {
	f.Helper()
	const step, mostSeconds = 10, 1000
	var latest reading
	for range mostSeconds / step {
		latest = f.feed(step).Bearings[0].Latest
		if latest.has(want) {
			return latest
		}
	}
	f.Fatalf("want %v in %v", want, latest)
	return nil
}
