package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	"edged/internal/config"
	"edged/internal/control"
	"edged/internal/monitor"
)

type statusCommand struct {
	configFlag `embed:""`
	JSON       bool `name:"json" help:"Print JSON, with each bearing's newest reading."`
}

func (c *statusCommand) Run() error {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	status, err := control.GetStatus(cfg.StateDir)
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(status)
	}
	model := cmp.Or(status.Model, "none: see the journal")
	fmt.Printf("Gateway  %s, edged %s, model %s\n", status.Gateway, status.Version, model)
	fmt.Printf("Source   %s\n", describeSource(status))
	fmt.Printf("Broker   %s\n", describeBroker(status))
	for _, trouble := range status.DeliveryTroubles {
		fmt.Printf("         %s\n", trouble)
	}
	fmt.Printf("Latency  %d of %d readings since the start took over %d ms\n",
		status.BudgetOverruns, status.Readings, monitor.BudgetMS)
	if status.StoreTrouble != nil {
		fmt.Printf("Store    not being written: %s\n", *status.StoreTrouble)
	}
	if status.RelayTrouble != nil {
		fmt.Printf("Relays   not following the verdict: %s\n", *status.RelayTrouble)
	} else if status.Relays > 0 {
		fmt.Printf("Relays   %d, following the verdict\n", status.Relays)
	}
	fmt.Println()
	for _, b := range status.Bearings {
		if b.Latest == nil {
			fmt.Printf("%s: no reading yet.\n", b.Name)
		} else {
			fmt.Printf("%s Read at %s.\n", b.Latest.Summary(), b.Latest.Time)
		}
		for _, line := range details(b) {
			fmt.Printf("    %s\n", line)
		}
	}
	return nil
}

func details(b control.Bearing) (lines []string) {
	for _, c := range b.Channels {
		lines = append(lines, c.Summary())
	}
	if b.Latest != nil && b.Latest.ClockSynced != nil && !*b.Latest.ClockSynced {
		lines = append(lines, "the clock was not synchronised, so that time may be wrong")
	}
	if b.Latest != nil && b.Latest.ModelAdapted != nil {
		adapted := "was not"
		if *b.Latest.ModelAdapted {
			adapted = "was"
		}
		lines = append(lines, "the model "+adapted+" adapted to this machine")
	}
	if a := b.LastAction; a != nil {
		lines = append(lines, a.Summary())
	}
	return lines
}

func describeSource(status control.Status) string {
	if status.Outage != nil {
		return status.Source + ", no samples: " + *status.Outage
	}
	for _, b := range status.Bearings {
		if b.Channels != nil && b.Latest != nil && b.Latest.SampleRateHz != nil {
			return status.Source + ", " + b.Latest.Describe()
		}
	}
	return status.Source
}

func describeBroker(status control.Status) string {
	if status.Broker == "" {
		return "none"
	}
	link := "unreachable"
	if status.Connected {
		link = "connected"
	}
	return fmt.Sprintf("%s, %s, %d messages waiting", status.Broker, link, status.Backlog)
}
