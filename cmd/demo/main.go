// Command demo runs the real daemon on the simulated rig, against an embedded
// broker on loopback, and shows what an MQTT subscriber receives.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"edged/internal/cli"
)

type demo struct {
	Life    time.Duration `default:"72h" help:"Life of the simulated bearing."`
	Speedup float64       `default:"3600" help:"Simulated seconds for each real one."`
}

func main() {
	var commands struct {
		Run demo `cmd:"" help:"Run a simulated bearing from new to seized."`
	}
	os.Exit(cli.Main("demo", "Shows edged at work, with no hardware and no data set.", &commands))
}

const configTemplate = `gateway = "demo"
state_dir = "state"
mqtt.broker = %q
source.kind = "simulated"
source.simulated = { life = %q, speedup = %f }
bearing = [{ name = "slewing", channels = [1, 2] }]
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

	fmt.Printf("SIMULATED: a slewing bearing's %g-hour life at %g times real speed, through the real daemon.\n", d.Life.Hours(), d.Speedup)
	fmt.Printf("A subscriber to edged/# at %s receives the following.\n", url)
	fmt.Printf("Of the readings, one in %d is shown. Lines that start with a time are the daemon's log.\n\n", shownEvery)
	sub, err := subscribe(url)
	if err != nil {
		return err
	}
	defer sub.close()
	if err := runDaemon(ctx, config); err != nil {
		return err
	}
	return sub.conclude()
}

func runDaemon(ctx context.Context, config string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	daemon := exec.CommandContext(ctx, filepath.Join(filepath.Dir(self), "edged"), "run", "--config", config)
	daemon.Cancel = func() error { return daemon.Process.Signal(syscall.SIGTERM) }
	daemon.Stderr = os.Stderr
	if err := daemon.Run(); err != nil {
		return fmt.Errorf("the daemon: %w", err)
	}
	return ctx.Err()
}
