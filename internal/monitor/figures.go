package monitor

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strconv"
	"strings"

	"edged/diagnosis"
	"edged/dsp"
	"edged/health"
)

// ChannelFigures is what one sensor measured. All are nil if it is faulty. They
// are rounded, because every digit is written to an SD card twice.
type ChannelFigures struct {
	Number       int      `json:"number"`
	RMSG         *float64 `json:"rms_g"`
	PeakG        *float64 `json:"peak_g"`
	Crest        *float64 `json:"crest"`
	Kurtosis     *float64 `json:"kurtosis"`
	VelocityMMS  *float64 `json:"velocity_mm_s"`
	EnvelopeRMSG *float64 `json:"envelope_rms_g"`
}

// figureKeys follow "ch2_" in a reading, in the order of fields.
var figureKeys = [...]string{"rms_g", "peak_g", "crest", "kurtosis", "velocity_mm_s", "envelope_rms_g"}

func (c *ChannelFigures) fields() [len(figureKeys)]**float64 {
	return [...]**float64{&c.RMSG, &c.PeakG, &c.Crest, &c.Kurtosis, &c.VelocityMMS, &c.EnvelopeRMSG}
}

// measureChannels has an entry for every channel of the bearing.
func (b *Bearing) measureChannels(f *Features, snapshot health.Snapshot, verdict health.Verdict) []ChannelFigures {
	all := make([]ChannelFigures, len(snapshot.Channels))
	for i, c := range snapshot.Channels {
		all[i].Number = c.Number
		if verdict.Condition == health.SensorFault || verdict.Faults[i] != "" {
			continue
		}
		all[i] = MeasureChannel(c, cmp.Or(f.Motions[b.Settings.Name].PeakG[c.Number], f.PeakG[c.Number]), f.BinHz,
			b.Settings.Mechanics)
	}
	return all
}

// MeasureChannel returns the figures of one that works.
func MeasureChannel(c health.Channel, peakG, binHz float64, m diagnosis.Mechanics) ChannelFigures {
	figures := ChannelFigures{Number: c.Number}
	values := [...]float64{c.RMS, peakG, peakG / c.RMS, c.Kurtosis, m.Velocity(c.PSD, binHz),
		diagnosis.EnvelopeRMS(c.PSD, binHz)}
	for k, field := range figures.fields() {
		values[k] = dsp.FourDigits(values[k])
		if values[k] > 0 {
			*field = &values[k]
		}
	}
	return figures
}

// zone goes by the channel that moves most.
func (b *Bearing) zone(channels []ChannelFigures, snapshot health.Snapshot, rpm float64) *string {
	highest := 0.0
	for _, c := range channels {
		if c.VelocityMMS != nil {
			highest = max(highest, *c.VelocityMMS)
		}
	}
	if highest == 0 {
		return nil
	}
	return known(b.Settings.Mechanics.Zone(highest, rpm, snapshot.BinHz, len(snapshot.Channels[0].PSD)))
}

// fixedKeys is a Reading without its JSON methods.
type fixedKeys Reading

// flatReading is a Reading's JSON form, in which each channel has its own keys.
type flatReading[T any] struct {
	*fixedKeys
	Channels T `json:",embed"`
}

// MarshalJSONTo implements json.MarshalerTo, which encoding/json honours too.
func (r Reading) MarshalJSONTo(enc *jsontext.Encoder) error {
	members := append(make([]byte, 0, 2+160*len(r.ChannelFigures)), '{')
	for _, c := range r.ChannelFigures {
		for k, field := range c.fields() {
			if len(members) > 1 {
				members = append(members, ',')
			}
			members = append(strconv.AppendInt(append(members, `"ch`...), int64(c.Number), 10), '_')
			members = append(append(members, figureKeys[k]...), `":`...)
			if *field == nil {
				members = append(members, "null"...)
			} else {
				members = strconv.AppendFloat(members, **field, 'f', -1, 64)
			}
		}
	}
	return json.MarshalEncode(enc, &flatReading[jsontext.Value]{(*fixedKeys)(&r), append(members, '}')})
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom. Unknown keys are ignored.
func (r *Reading) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	flat := flatReading[map[string]any]{fixedKeys: (*fixedKeys)(r)}
	if err := json.UnmarshalDecode(dec, &flat); err != nil {
		return err
	}
	r.ChannelFigures = nil
	for key, value := range flat.Channels {
		channel, figure, _ := strings.Cut(key, "_")
		digits, ofChannel := strings.CutPrefix(channel, "ch")
		number, err := strconv.Atoi(digits)
		k := slices.Index(figureKeys[:], figure)
		if !ofChannel || err != nil || k < 0 {
			continue
		}
		at, found := slices.BinarySearchFunc(r.ChannelFigures, number, func(c ChannelFigures, number int) int {
			return c.Number - number
		})
		if !found {
			r.ChannelFigures = slices.Insert(r.ChannelFigures, at, ChannelFigures{Number: number})
		}
		if x, isNumber := value.(float64); isNumber {
			*r.ChannelFigures[at].fields()[k] = &x
		}
	}
	return nil
}
