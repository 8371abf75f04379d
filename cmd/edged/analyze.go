package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"edged/internal/analysis"
	"edged/internal/recording"
	"edged/internal/report"
	"edged/systemd"
)

type analyzeCommand struct {
	Path string `arg:"" help:"A WAV, a CSV, a MAT file, a kept waveform, or one file of a public data set."`
	JSON bool   `name:"json" help:"Print one JSON object."`

	reportFlag     `embed:""`
	recordingFlags `embed:""`
}

func (*analyzeCommand) Help() string {
	return `It needs no baseline. Without a geometry, it lists the strongest repetition rates. Examples:

	edged analyze motor.wav --scale 50 --rpm 1797 --rollers 9 --roller-mm 7.94 --pitch-mm 39.04
	edged analyze xjtu/35Hz12kN/Bearing1_1/100.csv --out report.html
	sudo edged analyze "$(sudo edged capture slewing)" --config /etc/edged/edged.toml`
}

func (c *analyzeCommand) Run() error {
	if err := c.checkOut(c.Path); err != nil {
		return err
	}
	configured, err := c.configured()
	if err != nil {
		return err
	}
	log := systemd.NewLogger()
	signal, err := recording.ReadWhole(c.Path, c.files(configured, c.noting(log)))
	if err != nil {
		return err
	}
	settings, err := c.settings(configured, signal.Mechanics, signal.RateHz)
	if err != nil {
		return err
	}
	result, err := analysis.Analyze(signal, settings.Mechanics, settings.StoppedBelowG)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	if err := c.print(result); err != nil {
		return err
	}
	return c.writeReport(log, func(out io.Writer) error {
		return report.WriteAnalysis(out, c.source(c.Path, settings.Mechanics), signal, result)
	})
}

func (c *analyzeCommand) print(result *analysis.Result) error {
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	return result.Write(os.Stdout)
}
