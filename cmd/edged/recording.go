package main

import (
	"cmp"
	"fmt"
	"log/slog"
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

// files returns how to read the recording.
func (f *recordingFlags) files(configured monitor.Settings, log *slog.Logger) recording.Opts {
	opts := f.Files
	opts.Channels, opts.Log = f.Channels, log
	opts.Tacho = cmp.Or(f.Mechanics.TachoChannel, configured.Mechanics.TachoChannel)
	return opts
}

// settings lays the flags over the configured ones, and that over what the recording knows.
func (f *recordingFlags) settings(
	s monitor.Settings, known diagnosis.Mechanics, rateHz float64,
) (monitor.Settings, error) {
	given := overlay(f.Mechanics, s.Mechanics)
	s.Mechanics = overlay(given, known)
	if reflect.ValueOf(given).IsZero() {
		return s, nil // a renamed data set has a geometry and no speed
	}
	if err := s.Mechanics.Check(); err != nil {
		return s, fmt.Errorf("the flags for diagnosis: %w", err)
	}
	// A kept waveform has its pulses on a track of its own choice, or has none.
	s.Mechanics.TachoChannel = known.TachoChannel
	if known.TachoChannel == 0 {
		s.Mechanics.TachoPulses = 0
	}
	return s, s.Mechanics.CheckPulseRate(rateHz)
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
		m.ContactAngleDeg = cmp.Or(m.ContactAngleDeg, under.ContactAngleDeg)
		m.OuterRingTurns = m.OuterRingTurns || under.OuterRingTurns
	}
	m.RPM = cmp.Or(m.RPM, under.RPM)
	if m.DriveHz == nil {
		// They were given at the other's speed.
		for _, hz := range under.DriveHz {
			m.DriveHz = append(m.DriveHz, hz*m.RPM/under.RPM)
		}
	}
	m.GearTeeth = cmp.Or(m.GearTeeth, under.GearTeeth)
	m.PinionTeeth = cmp.Or(m.PinionTeeth, under.PinionTeeth)
	m.TachoChannel = cmp.Or(m.TachoChannel, under.TachoChannel)
	m.TachoPulses = cmp.Or(m.TachoPulses, under.TachoPulses)
	m.PowerKW = cmp.Or(m.PowerKW, under.PowerKW)
	m.Support = cmp.Or(m.Support, under.Support)
	return m
}
