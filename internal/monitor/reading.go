package monitor

import (
	"fmt"
	"math"
	"strconv"

	"edged/health"
	"edged/internal/hours"
)

// Schema is the format version of readings and events.
const Schema = 1

// BudgetMS is the most that may pass from a snapshot's last sample to its reading.
const BudgetMS = 11

// timeLayout is RFC 3339 at a fixed width, so that times sort as text.
const timeLayout = "2006-01-02T15:04:05.000Z07:00"

// Header opens both readings and events. docs/reference/messages.md describes each key.
type Header struct {
	Schema        int     `json:"schema"`
	Gateway       string  `json:"gateway"`
	Bearing       string  `json:"bearing"`
	Source        string  `json:"source"`
	Stream        string  `json:"stream"`
	Seq           int64   `json:"seq"`
	Life          int     `json:"life"`
	Time          string  `json:"time"`
	RunningHours  float64 `json:"running_hours"`
	Stage         string  `json:"stage"`
	StageCode     int     `json:"stage_code"`
	Condition     string  `json:"condition"`
	ConditionCode int     `json:"condition_code"`
}

// Figures are the measurements that both readings and events carry. What is unknown is nil.
type Figures struct {
	HI           *float64 `json:"hi"`
	HIThreshold  *float64 `json:"hi_threshold"`
	RULHours     *float64 `json:"rul_hours"`
	RULHoursLow  *float64 `json:"rul_hours_low"`
	RULHoursHigh *float64 `json:"rul_hours_high"`
	RMSG         *float64 `json:"rms_g"`
	LevelRatio   *float64 `json:"level_ratio"`
	Kurtosis     *float64 `json:"kurtosis"`
	SpeedRatio   *float64 `json:"speed_ratio"`
	LikelySource *string  `json:"likely_source"`
	// Fault is a diagnosis.Part.
	Fault *string `json:"fault"`
}

// Reading is published for every snapshot. What is unknown is nil.
type Reading struct {
	Header
	ClockSynced  *bool   `json:"clock_synced"`
	Acknowledged bool    `json:"acknowledged"`
	Cause        *string `json:"cause"`
	// LearningProgress is from 0 to 1.
	LearningProgress float64  `json:"learning_progress"`
	RPM              *float64 `json:"rpm"`
	Revolutions      *float64 `json:"revolutions"`
	ForeignToneHz    *float64 `json:"foreign_tone_hz"`
	Figures
	Model          *string      `json:"model"`
	ModelAdapted   *bool        `json:"model_adapted"`
	HIEncoder      *float64     `json:"hi_encoder"`
	OnsetHours     *float64     `json:"onset_hours"`
	RULBasis       *hours.Basis `json:"rul_basis"`
	RULHIWSAN      *float32     `json:"rul_hiwsan"`
	RULASH         *float32     `json:"rul_ash"`
	FaultyChannels int          `json:"faulty_channels"`
	Coverage       float64      `json:"coverage"`
	Sampling
	UnobservedHours float64 `json:"unobserved_hours"`
	LatencyMS       float64 `json:"latency_ms"`
	ISOZone         *string `json:"iso_zone"`
	Defects
	// ChannelFigures is in the order of the channels' numbers. In JSON each has its own keys, as in ch2_rms_g.
	ChannelFigures []ChannelFigures `json:"-"`
}

// known returns nil for a zero value.
func known[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// Sampling says how a snapshot's samples came in. All bearings share it.
type Sampling struct {
	MissedSamples int      `json:"missed_samples"`
	LongestGapMS  float64  `json:"longest_gap_ms"`
	CRCErrors     int      `json:"crc_errors"`
	ADCResets     int      `json:"adc_resets"`
	SampleRateHz  *float64 `json:"sample_rate_hz"`
}

// Describe returns the sampling as one clause for people.
func (s Sampling) Describe() string {
	text := fmt.Sprintf("%d samples missed, %d CRC errors", s.MissedSamples, s.CRCErrors)
	if s.SampleRateHz != nil {
		text = fmt.Sprintf("%.1f samples a second, %s", *s.SampleRateHz, text)
	}
	return text
}

// Channel describes one sensor over a snapshot, for `edged check` and `edged status`.
type Channel struct {
	Number int `json:"number"`
	// RMSG is nil if there is a Fault.
	RMSG  *float64 `json:"rms_g"`
	BiasV *float64 `json:"bias_v"`
	Fault *string  `json:"fault"`
}

// Summary returns the channel as one clause for people.
func (c Channel) Summary() string {
	if c.Fault != nil {
		return *c.Fault
	}
	text := fmt.Sprintf("channel %d has %.3g g RMS", c.Number, *c.RMSG)
	if c.BiasV != nil {
		text += fmt.Sprintf(" and a bias of %.1f V", *c.BiasV)
	}
	return text
}

// Summary returns the reading as one sentence for people.
func (r Reading) Summary() string {
	stage := r.Stage
	if r.Acknowledged {
		stage += " (acknowledged)"
	}
	text := fmt.Sprintf("%s: %s, %s, %.1f running hours", r.Bearing, stage, r.Condition, r.RunningHours)
	if r.HI != nil {
		text += fmt.Sprintf(", HI %.3f", *r.HI)
	}
	if r.RULHours != nil {
		text += ", " + r.DescribeRUL()
	}
	if r.ConditionCode == int(health.Running) && r.RMSG != nil {
		text += fmt.Sprintf(", %.3g g RMS", *r.RMSG)
	}
	if r.StageCode == int(health.Learning) && r.LearningProgress > 0 {
		text += fmt.Sprintf(", %.0f%% learned", math.Floor(100*r.LearningProgress))
	}
	if r.ISOZone != nil {
		text += ", ISO 20816-3 zone " + *r.ISOZone
	}
	if r.Fault != nil {
		text += "; " + likelyPart(*r.Fault)
	}
	if r.LikelySource != nil {
		text += "; the likeliest source is " + *r.LikelySource
	}
	if r.Cause != nil {
		text += "; " + *r.Cause
	}
	return text + "."
}

// DescribeRUL returns the interval as one clause for people. RULHours must be known.
func (f Figures) DescribeRUL() string {
	twoDigits := func(hours *float64) string {
		rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", *hours), 64) // it was just printed
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return fmt.Sprintf("about %s running hours left (80%% interval %s to %s)",
		twoDigits(f.RULHours), twoDigits(f.RULHoursLow), twoDigits(f.RULHoursHigh))
}
