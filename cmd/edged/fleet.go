package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"edged/internal/fleet"
	"edged/publish"
)

type fleetCommand struct {
	Broker     string        `required:"" placeholder:"URL" help:"The MQTT broker, as in tcp://localhost:1883."`
	Watch      bool          `help:"Keep the list up to date until interrupted."`
	JSON       bool          `name:"json" help:"Print one line of JSON for each list."`
	StaleAfter time.Duration `default:"3m" help:"The age at which a reading is stale. It should span three snapshots."`

	publish.Access `embed:""`
}

func (*fleetCommand) Help() string {
	return `It reads the retained messages, and publishes nothing. Examples:

	edged fleet --broker tcp://localhost:1883
	edged fleet --broker mqtts://broker --username ops --password-file ops.txt --watch`
}

func (c *fleetCommand) Run(ctx context.Context) error {
	broker, err := publish.ParseBroker(c.Broker, c.Access)
	switch {
	case err != nil:
		return fmt.Errorf("--broker: %w", err)
	case !broker.IsSet():
		return fmt.Errorf("--broker %q: give a URL", c.Broker)
	case c.StaleAfter <= 0:
		return fmt.Errorf("--stale-after %s: must be above 0", c.StaleAfter)
	case c.Watch:
		return fleet.Follow(ctx, broker, c.StaleAfter, c.show)
	}
	rows, err := fleet.List(ctx, broker, c.StaleAfter)
	if err != nil {
		return err
	}
	return c.show(rows, nil)
}

func (c *fleetCommand) show(rows []fleet.Row, trouble error) error {
	if c.JSON {
		list := struct {
			Bearings []fleet.Row `json:"bearings"`
			Error    *string     `json:"error"`
		}{Bearings: rows}
		if trouble != nil {
			list.Error = new(trouble.Error())
		}
		return json.NewEncoder(os.Stdout).Encode(list)
	}
	text := fleet.Table(rows)
	if trouble != nil {
		text = fmt.Sprintf("Nothing is known of the fleet: %v.\n", trouble)
	}
	if c.Watch {
		text = frame(time.Now().Format(time.TimeOnly) + "  " + text)
	}
	_, err := fmt.Print(text)
	return err
}

// frame has a text replace a terminal's last, and cuts it short so that the worst rows stay in view.
func frame(text string) string {
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || height == 0 {
		return text + "\n"
	}
	const clearScreen = "\x1b[H\x1b[J"
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, fmt.Sprintf("%.*s", width, line))
	}
	return clearScreen + strings.Join(lines[:min(len(lines), height)], "\n")
}
