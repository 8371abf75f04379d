package main

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"edged/diagnosis"
	"edged/internal/config"
	"edged/internal/monitor"
	"edged/internal/recording"
)

// recordingFlags are shared by replay and analyze.
type recordingFlags struct {
	Channels []int          `placeholder:"1,2" help:"Vibration columns, counted from 1, to take as one bearing."`
	Files    recording.Opts `embed:""`

	Config  string `type:"path" placeholder:"FILE" help:"Take a bearing's geometry, speed and limits from this config. Flags come first."`
	Bearing string `placeholder:"NAME" help:"Which bearing of the config, if it has several."`

	Mechanics diagnosis.Mechanics `embed:"" group:"Diagnosis (the public data sets bring their own geometry and speed)"`
}

// settings lays the flags over the configured ones, and that over what the recording knows.
func (f *recordingFlags) settings(s monitor.Settings, known diagnosis.Mechanics) (monitor.Settings, error) {
	given := overlay(f.Mechanics, s.Mechanics)
	s.Mechanics = overlay(given, known)
	if reflect.ValueOf(given).IsZero() {
		return s, nil // a renamed data set has a geometry and no speed
	}
	if err := s.Mechanics.Check(); err != nil {
		return s, fmt.Errorf("the flags for diagnosis: %w", err)
	}
	return s, nil
}

// configured leaves out the bearing's name and channels, which are those of the gateway's converter.
func (f *recordingFlags) configured() (monitor.Settings, error) {
	if f.Config == "" && f.Bearing != "" {
		return monitor.Settings{}, fmt.Errorf("--bearing %q: this needs --config", f.Bearing)
	}
	if f.Config == "" {
		return monitor.Settings{}, nil
	}
	bearings, err := config.LoadBearings(f.Config)
	if err != nil {
		return monitor.Settings{}, err
	}
	var names []string
	for _, b := range bearings {
		if b.Name == f.Bearing || f.Bearing == "" && len(bearings) == 1 {
			return monitor.Settings{Settings: b.Settings, Mechanics: b.Mechanics, ExpectedLife: b.ExpectedLife}, nil
		}
		names = append(names, b.Name)
	}
	trouble := "has several bearings"
	if f.Bearing != "" {
		trouble = fmt.Sprintf("has no bearing %q", f.Bearing)
	}
	return monitor.Settings{}, fmt.Errorf("%s %s; pick one with --bearing: %s",
		f.Config, trouble, strings.Join(names, ", "))
}

// overlay fills in what one description lacks from another. A geometry is taken whole.
func overlay(m, under diagnosis.Mechanics) diagnosis.Mechanics {
	if m.Rollers == 0 && m.RollerMM == 0 && m.PitchMM == 0 {
		m.Rollers, m.RollerMM, m.PitchMM = under.Rollers, under.RollerMM, under.PitchMM
		m.ContactAngleDeg, m.OuterRingTurns = cmp.Or(m.ContactAngleDeg, under.ContactAngleDeg), m.OuterRingTurns || under.OuterRingTurns
	}
	m.RPM = cmp.Or(m.RPM, under.RPM)
	if m.DriveHz == nil {
		// They were given at the other's speed.
		for _, hz := range under.DriveHz {
			m.DriveHz = append(m.DriveHz, hz*m.RPM/under.RPM)
		}
	}
	m.GearTeeth, m.PinionTeeth = cmp.Or(m.GearTeeth, under.GearTeeth), cmp.Or(m.PinionTeeth, under.PinionTeeth)
	m.PowerKW, m.Support = cmp.Or(m.PowerKW, under.PowerKW), cmp.Or(m.Support, under.Support)
	return m
}
