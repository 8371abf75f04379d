package learn

import (
	"context"
	"fmt"
	"slices"

	"edged/acquire"
	"edged/infer"
	"edged/internal/modelinput"
	"edged/internal/monitor"
)

// minObservations is the least number of snapshots with an HI that can be learned from.
const minObservations = 10

// Life is one bearing's recording, as the gateway's monitor sees it.
type Life struct {
	Name string `json:"name"`
	// Origin identifies the recording by its content.
	Origin    string  `json:"origin"`
	Channels  []int   `json:"channels"`
	RateHz    float64 `json:"rate_hz"`
	Snapshots int     `json:"snapshots"`
	Hours     float64 `json:"running_hours"`

	features     []*monitor.Features
	observations []*modelinput.Observation
	// left is the share of the life that remains at each observation.
	left []float64
}

// ReadLife reads every channel of src as one bearing, calling tick for each snapshot.
func ReadLife(ctx context.Context, name string, src acquire.Source, tick func()) (*Life, error) {
	format := src.Format()
	life := &Life{Name: name, Origin: format.Origin, Channels: format.Channels, RateHz: format.RateHz}
	err := monitor.Extract(ctx, src, func(f *monitor.Features) error {
		life.features = append(life.features, f)
		tick()
		return nil
	})
	if err != nil {
		return nil, err
	}
	outcomes := life.replay(nil)
	life.Snapshots = len(outcomes)
	for _, out := range outcomes {
		life.Hours = out.Reading.RunningHours
	}
	for _, out := range outcomes {
		if out.Observation != nil {
			life.observations = append(life.observations, out.Observation)
			life.left = append(life.left, life.leftAt(out.Reading.RunningHours))
		}
	}
	if len(life.observations) < minObservations {
		return nil, fmt.Errorf("%s is too short: %d running snapshots follow its baseline, and at least %d are needed",
			name, len(life.observations), minObservations)
	}
	return life, nil
}

func (l *Life) leftAt(hours float64) float64 { return 1 - hours/l.Hours }

func (l *Life) replay(bundle *infer.Bundle) []monitor.Outcome {
	settings := monitor.Settings{Bearing: acquire.Bearing{Name: l.Name, Channels: l.Channels}}
	bearing := monitor.NewBearing(monitor.Identity{}, settings, bundle)
	outcomes := make([]monitor.Outcome, len(l.features))
	for i, f := range l.features {
		outcomes[i] = bearing.Assess(f)
	}
	return outcomes
}

// sharesSignalWith reports whether two lives start with the same spectrum on
// any channel, whatever their folders are called and whichever channels were picked.
func (l *Life) sharesSignalWith(other *Life) bool {
	for _, a := range l.features[0].Channels {
		for _, b := range other.features[0].Channels {
			if a.RMS > 0 && slices.Equal(a.PSD, b.PSD) {
				return true
			}
		}
	}
	return false
}
