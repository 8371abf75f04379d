package monitor

import (
	"fmt"

	"edged/health"
)

// Schema is the format version of readings and events.
const Schema = 1

// timeLayout is RFC 3339 at a fixed width, so that times sort as text.
const timeLayout = "2006-01-02T15:04:05.000Z07:00"

// Header opens both readings and events. docs/messages.md describes each key.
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

// Reading is published for every snapshot. What is unknown is nil.
type Reading struct {
	Header
	Cause          *string  `json:"cause"`
	Model          string   `json:"model"`
	HI             *float64 `json:"hi"`
	HIThreshold    *float64 `json:"hi_threshold"`
	HIEncoder      *float64 `json:"hi_encoder"`
	OnsetHours     *float64 `json:"onset_hours"`
	RULHIWSAN      *float32 `json:"rul_hiwsan"`
	RULASH         *float32 `json:"rul_ash"`
	RULHours       *float64 `json:"rul_hours"`
	RULHoursLow    *float64 `json:"rul_hours_low"`
	RULHoursHigh   *float64 `json:"rul_hours_high"`
	RMSG           *float64 `json:"rms_g"`
	FaultyChannels int      `json:"faulty_channels"`
	Coverage       float64  `json:"coverage"`
	Sampling
	UnobservedHours float64 `json:"unobserved_hours"`
	LatencyMS       float64 `json:"latency_ms"`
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
	text := fmt.Sprintf("%s: %s, %s, %.1f running hours", r.Bearing, r.Stage, r.Condition, r.RunningHours)
	if r.HI != nil {
		text += fmt.Sprintf(", HI %.3f", *r.HI)
	}
	if r.RULHIWSAN != nil {
		text += fmt.Sprintf(", about %.0f%% of its life left", 100**r.RULHIWSAN)
	}
	if r.ConditionCode == int(health.Running) && r.RMSG != nil {
		text += fmt.Sprintf(", %.3g g RMS", *r.RMSG)
	}
	if r.Cause != nil {
		text += "; " + *r.Cause
	}
	return text + "."
}

// What an Event can report a change of.
const (
	StageChanged     = "stage"
	ConditionChanged = "condition"
	ChannelChanged   = "channel"
)

// ChannelOK is the state of a channel that is not in sensor_fault.
const ChannelOK = "ok"

// Event reports a change. Its Header is that of the reading which first showed it.
type Event struct {
	Header
	Changed string `json:"changed"`
	// Channel is set for a change of one channel.
	Channel *int   `json:"channel"`
	From    string `json:"from"`
	To      string `json:"to"`
	Reason  string `json:"reason"`
}
