package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"edged/acquire"
	"edged/diagnosis"
	"edged/health"
	"edged/internal/monitor"
	"edged/internal/naming"
	"edged/publish"
)

const (
	maxBearings = 64
	// liveWarmUp lets a large bearing's grease come up to temperature.
	liveWarmUp    = time.Hour
	longestWarmUp = 24 * time.Hour
	highestG      = 1000
)

type bearing struct {
	Name            string   `toml:"name"`
	RenamedFrom     string   `toml:"renamed_from"`
	Channels        []int    `toml:"channels"`
	StoppedBelowG   *float64 `toml:"stopped_below_g"`
	DegradingAboveG *float64 `toml:"degrading_above_g"`
	CriticalAboveG  *float64 `toml:"critical_above_g"`
	WarmUp          string   `toml:"warm_up"`
	ExpectedLife    string   `toml:"expected_life"`
	SpeedTopic      string   `toml:"speed_topic"`
	Machine         string   `toml:"machine"`
	diagnosis.Mechanics
}

func (f file) bearings(inputs int) ([]monitor.Settings, error) {
	if len(f.Bearings) == 0 {
		return nil, errors.New("no bearing: add a [[bearing]] table with its name and channels")
	}
	if len(f.Bearings) > maxBearings {
		return nil, fmt.Errorf("%d [[bearing]] tables, over the limit of %d", len(f.Bearings), maxBearings)
	}
	var all []monitor.Settings
	for i, b := range f.Bearings {
		settings, err := b.settings(inputs)
		if slices.ContainsFunc(f.Bearings[:i], func(earlier bearing) bool { return earlier.Name == b.Name }) {
			err = fmt.Errorf("name = %q: an earlier bearing has that name", b.Name)
		}
		if b.SpeedTopic != "" && f.MQTT.Broker == "" {
			err = fmt.Errorf("speed_topic = %q: this needs mqtt.broker", b.SpeedTopic)
		}
		if err != nil {
			return nil, fmt.Errorf("[[bearing]] %d: %w", i+1, err)
		}
		all = append(all, settings)
	}
	return all, nil
}

func (b bearing) settings(inputs int) (s monitor.Settings, err error) {
	s = monitor.Settings{
		Bearing:    acquire.Bearing{Name: b.Name, Channels: slices.Compact(slices.Sorted(slices.Values(b.Channels)))},
		SpeedTopic: b.SpeedTopic, Machine: b.Machine, Mechanics: b.Mechanics,
	}
	if err := naming.Check(b.Name); err != nil {
		return s, fmt.Errorf("name = %q: %w", b.Name, err)
	}
	unknown := slices.ContainsFunc(b.Channels, func(c int) bool { return c < 1 || c > inputs })
	if unknown || len(b.Channels) == 0 || len(s.Channels) < len(b.Channels) {
		return s, fmt.Errorf("channels = %v: list one or more of the source's channels, 1 to %d, each once",
			b.Channels, inputs)
	}
	if err := publish.CheckTopic(b.SpeedTopic); err != nil && b.SpeedTopic != "" {
		return s, fmt.Errorf("speed_topic = %q: %w", b.SpeedTopic, err)
	}
	s.ExpectedLife, err = time.ParseDuration(cmp.Or(b.ExpectedLife, "0s"))
	if err != nil {
		return s, fmt.Errorf(`expected_life = %q: give running hours, as in "20000h"`, b.ExpectedLife)
	}
	if err := monitor.CheckExpectedLife(s.ExpectedLife); err != nil {
		return s, fmt.Errorf("expected_life = %q: %w", b.ExpectedLife, err)
	}
	s.Settings, err = b.limits()
	return s, cmp.Or(err, b.Check())
}

func (b bearing) limits() (s health.Settings, err error) {
	s.StoppedBelowG = *cmp.Or(b.StoppedBelowG, new(health.DefaultStoppedBelowG))
	if !(s.StoppedBelowG > 0 && s.StoppedBelowG <= 1) {
		return s, fmt.Errorf("stopped_below_g = %g: must be above 0 and at most 1", s.StoppedBelowG)
	}
	if b.CriticalAboveG != nil {
		s.CriticalAboveG = *b.CriticalAboveG
		if !(s.CriticalAboveG > s.StoppedBelowG && s.CriticalAboveG <= highestG) {
			return s, fmt.Errorf("critical_above_g = %g: must be above stopped_below_g and at most %d",
				s.CriticalAboveG, highestG)
		}
	}
	if b.DegradingAboveG != nil {
		s.DegradingAboveG = *b.DegradingAboveG
		if !(s.DegradingAboveG > s.StoppedBelowG && s.DegradingAboveG < cmp.Or(s.CriticalAboveG, highestG)) {
			return s, fmt.Errorf("degrading_above_g = %g: must be above stopped_below_g, "+
				"and below critical_above_g and %d", s.DegradingAboveG, highestG)
		}
	}
	s.WarmUp, err = wholeSeconds("warm_up", cmp.Or(b.WarmUp, "0s"), 0, longestWarmUp)
	return s, err
}
