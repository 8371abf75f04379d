package monitor

import "fmt"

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
	Cause           *string  `json:"cause"`
	Model           string   `json:"model"`
	HI              *float64 `json:"hi"`
	HIThreshold     *float64 `json:"hi_threshold"`
	HIEncoder       *float64 `json:"hi_encoder"`
	OnsetHours      *float64 `json:"onset_hours"`
	RULHIWSAN       *float32 `json:"rul_hiwsan"`
	RULASH          *float32 `json:"rul_ash"`
	RULHours        *float64 `json:"rul_hours"`
	RULHoursLow     *float64 `json:"rul_hours_low"`
	RULHoursHigh    *float64 `json:"rul_hours_high"`
	RMSG            *float64 `json:"rms_g"`
	Coverage        float64  `json:"coverage"`
	UnobservedHours float64  `json:"unobserved_hours"`
	LatencyMS       float64  `json:"latency_ms"`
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
	switch {
	case r.Cause != nil:
		text += "; " + *r.Cause
	case r.RMSG != nil:
		text += fmt.Sprintf(", %.3g g RMS", *r.RMSG)
	}
	return text + "."
}

// Event reports a change of stage or condition. Its Header is that of the
// reading which first showed the change.
type Event struct {
	Header
	// Changed is "stage" or "condition".
	Changed string `json:"changed"`
	From    string `json:"from"`
	To      string `json:"to"`
	Reason  string `json:"reason"`
}
