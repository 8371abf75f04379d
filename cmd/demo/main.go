// Command demo runs the real daemon on the simulated rig, against an embedded
// broker on loopback, and shows what an MQTT subscriber receives.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/term"

	"edged/internal/cli"
)

type demo struct {
	Life    time.Duration `default:"72h" help:"Life of the simulated bearing."`
	Speedup float64       `default:"3600" help:"Simulated seconds for each real one."`
	Log     bool          `help:"Also show the daemon's whole log, and not only its errors."`
	Stay    *bool         `negatable:"" help:"Leave the status page up after the life, until Ctrl-C (default: only in a terminal)."`
}

const (
	snapshot = 50 * time.Second
	// shownReadings are spread evenly over the life.
	shownReadings = 12
)

func main() {
	var commands struct {
		Run demo `cmd:"" help:"Run a simulated bearing from new to seized."`
	}
	os.Exit(cli.Main("demo", "Shows edged at work, with no hardware and no data set.", &commands))
}

const configTemplate = `gateway = "demo"
state_dir = "state"
mqtt.broker = %q
page.listen = "127.0.0.1:0"
source.kind = "simulated"
source.simulated = { life = %q, speedup = %f }

[[bearing]]
name = "slewing"
channels = [1, 2]
rpm = 30
rollers = 61
roller_mm = 12
pitch_mm = 234
contact_angle_deg = 45
gear_teeth = 78
pinion_teeth = 18
drive_hz = [17]
`

func (d *demo) Run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "edged-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	url, stopBroker, err := startBroker(filepath.Join(dir, "broker"))
	if err != nil {
		return err
	}
	defer stopBroker()
	config := filepath.Join(dir, "edged.toml")
	if err := os.WriteFile(config, fmt.Appendf(nil, configTemplate, url, d.Life, d.Speedup), 0o600); err != nil {
		return err
	}

	fmt.Printf("SIMULATED: a slewing bearing's %g-hour life at %g times real speed, through the real daemon.\n",
		d.Life.Hours(), d.Speedup)
	shownEvery := max(int(d.Life/snapshot)/shownReadings, 1)
	fmt.Printf("A subscriber to edged/# at %s shows the main events, and one reading in %d.\n", url, shownEvery)
	sub, err := subscribe(url, shownEvery)
	if err != nil {
		return err
	}
	defer sub.close()
	daemon, err := startDaemon(ctx, config, d.Log)
	if err != nil {
		return err
	}
	defer daemon.stop()
	select {
	case <-daemon.ended:
	case <-daemon.exited:
		return cmp.Or(ctx.Err(), daemon.failure())
	}
	if err := sub.conclude(); err != nil {
		return err
	}
	inTerminal := term.IsTerminal(int(os.Stdout.Fd()))
	if !*cmp.Or(d.Stay, &inTerminal) {
		return nil
	}
	fmt.Printf("\nThe status page stays up at %s until you press Ctrl-C.\n", daemon.address)
	<-daemon.exited
	if !daemon.ProcessState.Success() {
		return daemon.failure()
	}
	return nil
}
