package mcc172

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
)

// calibration is the factory's correction: (code − offset) · slope.
type calibration struct{ Slopes, Offsets [channels]float64 }

// mostOffset is a tenth of the range, in codes. Far more would read as clipping.
const mostOffset = 1 << 23 / 10

var uncalibrated = calibration{Slopes: [channels]float64{1, 1}}

// readCalibration takes it from the JSON in the board's EEPROM.
func (d *Dev) readCalibration() (calibration, error) {
	data, err := d.board.HATData()
	if err != nil {
		return uncalibrated, err
	}
	var record struct{ Calibration calibration }
	if err := json.Unmarshal(bytes.TrimRight(data, "\x00"), &record); err != nil {
		return uncalibrated, err
	}
	for input, slope := range record.Calibration.Slopes {
		if math.Abs(slope-1) > 0.5 || math.Abs(record.Calibration.Offsets[input]) > mostOffset {
			return uncalibrated, errors.New("its slopes or offsets are missing or implausible")
		}
	}
	return record.Calibration, nil
}

// volts keeps a clipped code at the end of the range, where clipping is looked for.
func (c calibration) volts(input int, code int32) float64 {
	const fullScale = 1 << 23
	if code == -fullScale || code == fullScale-1 {
		return math.Copysign(fullScaleV, float64(code))
	}
	return (float64(code) - c.Offsets[input]) * c.Slopes[input] * (fullScaleV / fullScale)
}
