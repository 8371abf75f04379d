package monitor

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"edged/acquire"
	"edged/dsp"
	"edged/internal/testkit"
)

// toneOutcome assesses 1 g at 80 Hz on a bias on channel 1, and a flat channel 3.
func toneOutcome(t testing.TB, settings Settings) (out Outcome) {
	format := acquire.Format{RateHz: 2000, Channels: []int{1, 3}, SnapshotFrames: 20_000}
	settings.Channels = format.Channels
	var b acquire.Block
	b.Reset(2, format.SnapshotFrames)
	for i := range b.Frames() {
		b.Samples[0][i], b.Samples[1][i] = 5+math.Cos(2*math.Pi*80*float64(i)/format.RateHz), 0
	}
	testkit.Check(t, NewExtractor(format, func(f *Features) error {
		out = NewBearing(Identity{}, settings, nil).Assess(f)
		return nil
	}).Add(&b))
	return out
}

func TestFiguresOfAToneAndOfAFaultyChannel(t *testing.T) {
	out := toneOutcome(t, Settings{})
	text, err := json.Marshal(out.Reading)
	testkit.Check(t, err)
	// 9806.65 / (2π · 80 · √2) = 13.795 mm/s.
	testkit.WantText(t, string(text), `"fault":null`, `"iso_zone":null`,
		`"ch1_rms_g":0.7071,"ch1_peak_g":1,"ch1_crest":1.414,"ch1_kurtosis":1.5,"ch1_velocity_mm_s":13.8,`,
		`"ch3_rms_g":null,"ch3_peak_g":null,"ch3_crest":null,"ch3_kurtosis":null,`+
			`"ch3_velocity_mm_s":null,"ch3_envelope_rms_g":null}`)
	c := out.Spectra.Channels
	if len(c) != 1 || c[0].Number != 1 || c[0].BinHz*float64(len(c[0].PSD)) != 1000 || c[0].Envelopes != nil {
		t.Errorf("want the PSD of channel 1 alone, got %d channels", len(c))
	}
}

func TestFiguresSurviveJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, number := Reading{Header: Header{Bearing: rapid.String().Draw(t, "name")}, FaultyChannels: 1}, 0
		for range rapid.IntRange(0, 4).Draw(t, "channels") {
			number += rapid.IntRange(1, 12).Draw(t, "step")
			c := ChannelFigures{Number: number}
			for _, field := range c.fields() {
				if x := rapid.Ptr(rapid.Float64Range(1e-9, 1e9), true).Draw(t, "figure"); x != nil {
					*field = new(dsp.FourDigits(*x))
					digits := strconv.FormatFloat(**field, 'e', -1, 64)
					if len(digits) > len("1.234e+05") || math.Abs(**field / *x - 1) > 5e-4 {
						t.Fatalf("%g was rounded to %s", *x, digits)
					}
				}
			}
			want.ChannelFigures = append(want.ChannelFigures, c)
		}
		text, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		var got Reading
		if err := json.Unmarshal(append([]byte(`{"chain_rms_g":"new","ch1_new":[],`), text[1:]...), &got); err != nil ||
			!reflect.DeepEqual(got, want) {
			t.Fatalf("%s came back as %+v: %v", text, got, err)
		}
	})
}

func BenchmarkMarshalReading(b *testing.B) {
	r := toneOutcome(b, Settings{}).Reading
	for b.Loop() {
		_, _ = json.Marshal(r)
	}
}
