package recording

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"edged/acquire"
	"edged/internal/recording/mattest"
	"edged/internal/recording/wavtest"
	"edged/internal/testkit"
)

func TestATachometersColumnIsReadAndBelongsToNoBearing(t *testing.T) {
	vibration := axis(0)
	pulses, rows := make([]float64, len(vibration)), ""
	for i, g := range vibration {
		pulses[i] = float64(min(i, len(pulses)/2) / 10 % 2) // the machine stops halfway
		rows += fmt.Sprintf("%.3f,%.6f\n", pulses[i], g)
	}
	for name, content := range map[string]string{
		"named.csv":    "tacho (V),acc (g)\n" + rows,
		"misnamed.csv": "acc (g),CH2\n" + rows,
		"bare.csv":     rows,
		"a.wav":        wavtest.File{RateHz: 1000, Bits: 32, Float: true}.Encode(pulses, vibration),
		"a.mat":        mattest.File{}.Encode(mattest.Of("tacho", pulses, "vibration", vibration)),
	} {
		t.Run(name, func(t *testing.T) {
			path, opts := saved(t, name, content), Opts{RateHz: 1000, Tacho: 1}
			whole, err := ReadWhole(path, opts)
			testkit.Check(t, err)
			if len(whole.Channels) != 1 || whole.Channels[0].Number != 2 || whole.Mechanics.TachoChannel != 1 {
				t.Fatalf("%d accelerometers, and %+v", len(whole.Channels), whole.Mechanics)
			}
			wantG(t, SignalChannel{G: whole.Tacho}, pulses, 0)

			r, blocks, err := readAll(t, path, opts)
			testkit.Check(t, err)
			got := fmt.Sprint(r.Format().Channels, r.Format().Tachos, r.Bearings())
			if got != "[2 1] [1] [{bearing1 [2]}]" || blocks[0].Checks[1] != (acquire.Check{}) {
				t.Errorf("got %s, and the check %+v", got, blocks[0].Checks[1])
			}
			if read := blocks[0].Samples[1]; !slices.Equal(read, pulses[:len(read)]) {
				t.Error("the pulses changed")
			}
		})
	}
}

func TestATachometersColumnMustExistAndBeSpare(t *testing.T) {
	path := saved(t, "a.csv", strings.Repeat("0.1,0.5\n-0.2,0.25\n", 200))
	_, err := ReadWhole(path, Opts{RateHz: 1000, Tacho: 3})
	testkit.WantError(t, err, "has channels 1 to 2")
	_, err = ReadWhole(path, Opts{RateHz: 1000, Tacho: 2, Channels: []int{1, 2}})
	testkit.WantError(t, err, "take it out of --channels")
}
