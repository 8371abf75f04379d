package adc

import (
	"fmt"
	"math"
	"time"

	"edged/acquire"
	"edged/dsp"
)

const (
	// railShare of the range counts as clipping: front ends saturate a little early.
	railShare = 0.99
	// Vibration leaves a rail sooner than this; a step in the sensor's bias does not.
	pinnedFor = 50 * time.Millisecond
	// biasAveraging keeps violent vibration from reading as a wrong bias.
	biasAveraging = 250 * time.Millisecond
	// correctedCornerHz is the sensor's own low corner, which a coupling's is moved to.
	correctedCornerHz = 0.2
)

// Sensor describes one accelerometer and its front end.
type Sensor struct {
	// Channel is the converter's input, counted from 1.
	Channel int
	acquire.Sensor
	// Bias is zero if no input is wired to measure it.
	Bias Bias
}

// Bias is a DC path from a sensor to a spare input.
type Bias struct {
	Channel int
	// Gain is volts at the input for each volt at the sensor.
	Gain       float64
	MinV, MaxV float64
}

// sensor turns one input's volts into g, and judges them.
type sensor struct {
	Sensor
	spec Spec
	// input and biasInput are places in the converter's block.
	input, biasInput int
	resampler        *dsp.FIR   // nil at the right rate
	shelf            *dsp.Shelf // nil without a coupling

	pinned int // frames in a row at a rail
	bias   acquire.Check
	// A fault steps the bias, and the coupling capacitor then gives a slow swing
	// many times the vibration. So a fault stands for settleFrames after its cause.
	fault                   string
	settleFrames, unsettled int
}

func newSensor(s Sensor, spec Spec, rateHz int, settle time.Duration) *sensor {
	c := &sensor{Sensor: s, spec: spec, resampler: spec.resampler(rateHz), settleFrames: spec.frames(settle)}
	if spec.CouplingHz > 0 {
		c.shelf = dsp.NewShelf(spec.CouplingHz, correctedCornerHz, float64(rateHz))
	}
	return c
}

func (s Spec) frames(d time.Duration) int { return int(d.Seconds() * float64(s.RateHz)) }

// resampler returns nil if the converter has that rate already.
func (s Spec) resampler(rateHz int) *dsp.FIR {
	if s.RateHz == rateHz {
		return nil
	}
	return dsp.NewResampler(s.RateHz, rateHz)
}

// resample appends samples to dst, through a resampler if there is one.
func resample(dst, samples []float64, resampler *dsp.FIR) []float64 {
	if resampler == nil {
		return append(dst, samples...)
	}
	return resampler.Filter(dst, samples)
}

// convert appends the sensor's part of raw, which has frames, to dst.
func (s *sensor) convert(dst []float64, raw *acquire.Block) ([]float64, acquire.Check) {
	samples := raw.Samples[s.input]
	clipped, fault := s.scale(samples)
	if s.Bias.Channel > 0 {
		if wrong := s.checkBias(raw.Samples[s.biasInput]); wrong != "" {
			fault = wrong
		}
	}
	switch {
	case fault != "":
		s.fault, s.unsettled = fault, s.settleFrames
	case s.unsettled > 0:
		s.unsettled -= raw.Missed + len(samples)
	default:
		s.fault = ""
	}
	check := s.bias
	check.Clipped, check.Fault = float64(clipped)/float64(len(samples)), s.fault

	dst = resample(dst, samples, s.resampler)
	if s.shelf != nil {
		s.shelf.Filter(dst)
	}
	return dst, check
}

// scale turns volts into g in place.
func (s *sensor) scale(samples []float64) (clipped int, fault string) {
	middle, half := (s.spec.MaxV+s.spec.MinV)/2, (s.spec.MaxV-s.spec.MinV)/2
	rail, longest, gPerVolt := railShare*half, s.spec.frames(pinnedFor), 1/s.VoltsPerG
	for i, volts := range samples {
		volts -= middle
		switch {
		case -rail < volts && volts < rail:
			s.pinned = 0
		case math.IsNaN(volts) || math.IsInf(volts, 0):
			volts, fault = 0, "has samples that are not finite"
		default:
			volts = math.Copysign(half, volts)
			clipped++
			s.pinned++
			if s.pinned >= longest {
				fault = "was clipping without a break, as when a cable is pulled out or shorted"
			}
		}
		samples[i] = volts * gPerVolt
	}
	return clipped, fault
}

func (s *sensor) checkBias(samples []float64) (fault string) {
	weight := 1 / float64(s.spec.frames(biasAveraging))
	for _, volts := range samples {
		volts /= s.Bias.Gain
		switch {
		case math.IsNaN(volts) || math.IsInf(volts, 0):
			return "has bias samples that are not finite"
		case s.bias.HasBias:
			s.bias.BiasV += weight * (volts - s.bias.BiasV)
		default:
			s.bias = acquire.Check{BiasV: volts, HasBias: true}
		}
	}
	switch {
	case s.bias.BiasV > s.Bias.MaxV:
		return fmt.Sprintf("had a bias over %g V: its cable is open or unplugged", s.Bias.MaxV)
	case s.bias.BiasV < s.Bias.MinV:
		return fmt.Sprintf("had a bias under %g V: its cable is shorted, or its supply is off", s.Bias.MinV)
	}
	return ""
}
