package remote

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"edged/health"
	"edged/internal/monitor"
)

// The commands' names, in topics and in the config.
const (
	Ack     = "ack"
	Capture = "capture"
	Reset   = "reset"
)

// Names lists them all.
var Names = []string{Ack, Capture, Reset}

const (
	// maxCommandBytes has room for the longest who and why, with every character escaped.
	maxCommandBytes = 16 << 10
	maxIDLength     = 64
)

// command is a payload. docs/reference/plant.md describes each key.
type command struct {
	ID string `json:"id"`
	// Stream and Seq are those of a reading that the sender has seen.
	Stream string `json:"stream"`
	Seq    int64  `json:"seq"`
	Who    string `json:"who"`
	Why    string `json:"why"`
	// Stage is the alarm that an ack answers.
	Stage string `json:"stage"`
	// Kind and Hours are a reset's.
	Kind  monitor.Kind `json:"kind"`
	Hours float64      `json:"hours"`
}

// idOf returns a payload's ID if it has a valid one, even if the rest is wrong.
func idOf(payload []byte) *string {
	var c struct {
		ID string `json:"id"`
	}
	if len(payload) > maxCommandBytes || json.Unmarshal(payload, &c) != nil {
		return nil
	}
	if c.ID == "" || utf8.RuneCountInString(c.ID) > maxIDLength {
		return nil
	}
	return &c.ID
}

// parse refuses an unknown key, since a misspelt "hours" would go unnoticed.
func parse(name string, payload []byte) (c command, err error) {
	if err := json.Unmarshal(payload, &c, json.RejectUnknownMembers(true)); err != nil {
		return c, describeJSON(err)
	}
	isReset := c.Kind.NewLife() || c.Kind == monitor.Remounted || c.Kind == monitor.Undo
	switch {
	case idOf(payload) == nil:
		return c, fmt.Errorf("id: give a text of 1 to %d characters that is new for each command", maxIDLength)
	case c.Stream == "" || c.Seq <= 0:
		return c, errors.New("stream and seq: give those of the bearing's newest reading")
	case name == Ack && c.Stage != health.Degrading.String() && c.Stage != health.Critical.String():
		return c, errors.New("stage: name the alarm that this answers, degrading or critical")
	case name == Reset && !isReset:
		return c, errors.New("kind: give one of failed, replaced_early, remounted and undone")
	case name != Ack && c.Stage != "":
		return c, errors.New("stage is only for an ack")
	case name != Reset && (c.Kind != "" || c.Hours != 0):
		return c, errors.New("kind and hours are only for a reset")
	}
	if err := c.action(name, "").Check(); err != nil {
		// It names flags, which are keys here.
		return c, errors.New(strings.NewReplacer("--replaced-early", "replaced_early", "--", "").Replace(err.Error()))
	}
	return c, nil
}

func describeJSON(err error) error {
	bad, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || bad.JSONPointer == "":
		return errors.New("it is not one JSON object in UTF-8, with each key once")
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("unknown key %.64q", bad.JSONPointer.LastToken())
	}
	return fmt.Errorf("%s has the wrong type: seq is a whole number, hours a number, and the rest are texts",
		bad.JSONPointer.LastToken())
}

// action returns what the command does. For a capture it serves only to check who and why, as for any reset.
func (c command) action(name, bearing string) monitor.Action {
	kind := map[string]monitor.Kind{Ack: monitor.Ack, Reset: c.Kind, Capture: monitor.Remounted}[name]
	return monitor.Action{Kind: kind, Bearing: bearing, Who: c.Who, Why: c.Why, Hours: c.Hours}
}
