package e2e

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"edged/dsp"
	"edged/internal/recording"
	"edged/internal/testkit"
)

// namedRaces returns CWRU's race faults that `edged analyze` names as they are: all, or a few in the short form.
func namedRaces(t *testing.T, atGatewayRate bool, few int) (named []seededFault) {
	for _, f := range seededFaults(t, atGatewayRate) {
		if !strings.HasSuffix(f.fault, "_race") || len(named) == few && !*wholeDetection {
			continue
		}
		if fault, _ := verdictOf(t, f.path, f.flags...); fault == f.fault {
			named = append(named, f)
		}
	}
	if len(named) == 0 {
		t.Fatal("no race fault is named")
	}
	return named
}

// samples returns the recording in shares of its full scale.
func (f seededFault) samples(t *testing.T) (samples []float64, rateHz int) {
	signal, err := recording.ReadWhole(f.path, recording.Opts{Scale: 1})
	testkit.Check(t, err)
	for _, x := range signal.Channels[0].G {
		samples = append(samples, float64(x))
	}
	return samples, int(signal.RateHz)
}

// swing is a speed that goes 30% above and below the recorded one, with a tachometer that follows it.
type swing struct{ periodSeconds, pulsesPerTurn float64 }

// play reads a steady signal at the swinging speed, and returns it with its pulses.
func (s swing) play(steady []float64, rateHz int, rpm float64) (vibration, pulses []float64) {
	const depth, oversampling = 0.3, 8
	fine := dsp.NewResampler(rateHz, oversampling*rateHz).Filter(nil, steady)
	for place := 0.0; place < float64(len(fine)-1); {
		whole, share := math.Modf(place)
		vibration = append(vibration, (1-share)*fine[int(whole)]+share*fine[int(whole)+1])
		turns := place / oversampling / float64(rateHz) * rpm / 60
		pulses = append(pulses, math.Mod(math.Floor(2*turns*s.pulsesPerTurn), 2))
		seconds := float64(len(vibration)) / float64(rateHz)
		place += oversampling * (1 + depth*math.Sin(2*math.Pi*seconds/s.periodSeconds))
	}
	return vibration, pulses
}

// Some faults pass the least depth so narrowly that a slightly different steady speed loses them too.
// At 2 kHz there are more of those, and a faster shaft also takes part of their band past the Nyquist frequency.
var leastShareKept = map[bool]float64{false: 0.9, true: 0.7}

func TestDetectionAtASwingingSpeed(t *testing.T) {
	swings := []swing{{10, 1}, {1, 16}}
	if *wholeDetection {
		swings = append(swings, swing{10, 16}, swing{3, 1}, swing{3, 16}, swing{1, 1})
	}
	var labels []string
	for _, s := range swings {
		labels = append(labels, fmt.Sprintf("%g s | %g", s.periodSeconds, s.pulsesPerTurn))
	}
	rows := atBothRates(t, labels, func(t *testing.T, atGatewayRate bool) (cells []string) {
		faults, path := namedRaces(t, atGatewayRate, 2), filepath.Join(t.TempDir(), "swinging.wav")
		for _, s := range swings {
			var missed []string
			var right, wrong int
			for _, f := range faults {
				steady, rateHz := f.samples(t)
				rpm, err := strconv.ParseFloat(f.flags[slices.Index(f.flags, "--rpm")+1], 64)
				testkit.Check(t, err)
				vibration, pulses := s.play(steady, rateHz, rpm)
				writeFloatWAV(t, path, rateHz, [][]float64{vibration, pulses})

				tacho := []string{"--tacho-channel", "2", "--tacho-pulses-per-turn", fmt.Sprint(s.pulsesPerTurn)}
				if fault, _ := verdictOf(t, path, slices.Concat(f.flags, tacho)...); fault != f.fault {
					missed = append(missed, fmt.Sprintf("%s as %q", filepath.Base(f.path), fault))
				}
				switch fault, _ := verdictOf(t, path, slices.Concat(f.flags, []string{"--channels", "1"})...); {
				case fault == f.fault:
					right++
				case fault != "":
					wrong++
				}
			}
			kept := len(faults) - len(missed)
			t.Logf("%+v: missed %v", s, missed)
			cells = append(cells, fmt.Sprintf("%s | %d, %d", share(kept, len(faults)), right, wrong))
			if least := leastShareKept[atGatewayRate]; float64(kept) < least*float64(len(faults)) {
				t.Errorf("%+v: want a share of %g named", s, least)
			}
		}
		return cells
	})
	const without = " | No tachometer: right, wrong"
	testkit.Table(t, "swinging-speed",
		"Period | Pulses a turn | Named as recorded"+without+" | At 2 kHz"+without, rows...)
}

func TestDetectionOfABearingThatWasDamagedFromTheStart(t *testing.T) {
	const snapshots = 24
	alarmed := func(r reading) bool { return r["stage"] == "degrading" || r["stage"] == "critical" }
	labels := []string{"The file as each snapshot", "Spliced into snapshots of 50 s"}
	rows := atBothRates(t, labels, func(t *testing.T, atGatewayRate bool) []string {
		faults, looped, spliced := namedRaces(t, atGatewayRate, 1), 0, 0
		for _, f := range faults {
			life := t.TempDir()
			for i := range snapshots {
				testkit.Check(t, os.Symlink(f.path, filepath.Join(life, fmt.Sprintf("%02d.wav", i))))
			}
			if last := replay(t, append([]string{life}, f.flags...)...)[snapshots-1]; alarmed(last) {
				looped++
			} else {
				t.Errorf("%s ends %v, with the fault %v", filepath.Base(f.path), last["stage"], last["fault"])
			}
			if !*wholeDetection {
				continue
			}
			// End to end, the impacts fall out of step at each splice, which loses the faintest faults.
			once, rateHz := f.samples(t)
			path, frames := filepath.Join(life, "spliced.wav"), snapshots*50*rateHz
			writeFloatWAV(t, path, rateHz, [][]float64{slices.Repeat(once, frames/len(once)+1)[:frames]})
			if alarmed(replay(t, append([]string{path}, f.flags...)...)[snapshots-1]) {
				spliced++
			}
			testkit.Check(t, os.Remove(path))
		}
		return []string{share(looped, len(faults)), share(spliced, len(faults))}
	})
	testkit.Table(t, "looped-faults", "Lives that end in an alarm"+bothRates, rows...)
}
