package main

import (
	"encoding/json"
	"fmt"
	"os"

	"edged/internal/analysis"
	"edged/internal/recording"
	"edged/systemd"
)

type analyzeCommand struct {
	Path string `arg:"" help:"A WAV, a CSV, a MAT file, a kept waveform, or one file of a public data set."`
	JSON bool   `name:"json" help:"Print one JSON object."`

	recordingFlags `embed:""`
}

func (*analyzeCommand) Help() string {
	return `It needs no baseline. Without a geometry, it lists the strongest repetition rates. Examples:

	edged analyze motor.wav --scale 50 --rpm 1797 --rollers 9 --roller-mm 7.94 --pitch-mm 39.04
	sudo edged analyze "$(sudo edged capture slewing)" --config /etc/edged/edged.toml`
}

func (c *analyzeCommand) Run() error {
	c.Files.Channels, c.Files.Log = c.Channels, systemd.NewLogger()
	signal, err := recording.ReadWhole(c.Path, c.Files)
	if err != nil {
		return err
	}
	settings, err := c.settings(signal.Mechanics)
	if err != nil {
		return err
	}
	result, err := analysis.Analyze(signal, settings.Mechanics)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	return result.Write(os.Stdout)
}
