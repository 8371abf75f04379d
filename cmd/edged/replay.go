package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"edged/health"
	"edged/infer"
	"edged/internal/cli"
	"edged/internal/config"
	"edged/internal/gateway"
	"edged/internal/install"
	"edged/internal/monitor"
	"edged/internal/naming"
	"edged/internal/recording"
	"edged/internal/report"
	"edged/internal/store"
	"edged/publish"
	"edged/systemd"
)

// replayGCPercent trades a few megabytes for time: so small a heap is otherwise collected every 50 snapshots.
const replayGCPercent = 400

type replayCommand struct {
	Path string `arg:"" help:"A PRONOSTIA, IMS or XJTU-SY folder; a WAV, CSV or MAT file; or a folder of those."`
	CSV  bool   `name:"csv" help:"Print the readings as a table, and not as JSON."`

	reportFlag     `embed:""`
	recordingFlags `embed:""`

	ExpectedLife time.Duration `placeholder:"3h" help:"Median running life of such a bearing, for hours before any damage."`

	Models string `placeholder:"DIR" help:"Model bundle (default: the one shipped)."`
	Broker string `placeholder:"URL" help:"Also publish to this MQTT broker, as in tcp://localhost:1883."`
	Name   string `help:"Publish as gateway replay-NAME, not as replay."`
	State  string `placeholder:"DIR" help:"Keep state here, and resume after the last stored snapshot."`

	publish.Access `embed:""`
	cli.Runtime    `embed:""`
}

func (*replayCommand) Help() string {
	return `Examples:

	edged replay pronostia/Full_Test_Set/Bearing1_3
	edged replay ims/2nd_test --channels 1 --broker tcp://localhost:1883
	edged replay xjtu/35Hz12kN/Bearing1_1 --out life.html --csv > readings.csv
	edged replay long.wav --scale 50
	edged replay long.wav --scale 50 --rpm 30 --rollers 61 --roller-mm 12 --pitch-mm 234 --contact-angle-deg 45
	edged replay scope.csv --scale 10 --snapshot 1s`
}

func (c *replayCommand) Run(ctx context.Context) (err error) {
	if err := c.checkOut(c.Path); err != nil {
		return err
	}
	debug.SetGCPercent(replayGCPercent)
	go func() { _ = infer.LoadRuntime(c.Library) }() // the gateway meets the same error
	opts, err := c.gatewayOpts()
	if err != nil {
		return err
	}
	var (
		g     *gateway.Gateway
		last  []monitor.Reading
		lives report.Lives
	)
	lines := newPrinter(os.Stdout, c.CSV)
	opts.Stored = func(readings []monitor.Reading) error {
		last = readings
		if c.Out != "" {
			for _, r := range readings {
				lives.Add(g.Outcome(r.Bearing))
			}
		}
		if err := lines.print(readings); err != nil {
			return err
		}
		if c.State != "" || c.Broker != "" { // a replay that resumes will not print these again
			return lines.Flush()
		}
		return nil
	}
	g, err = gateway.Open(opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	if err := g.RequireBroker(ctx); err != nil {
		return fmt.Errorf("%w; check --broker, and that the broker is running", err)
	}
	if err := cmp.Or(g.Replay(ctx), lines.Flush()); err != nil {
		return err
	}
	tellEnd(opts.Log, last)
	return c.writeReport(opts.Log, func(out io.Writer) error {
		return lives.Write(out, c.source(c.Path, opts.Bearings[0].Mechanics))
	})
}

func tellEnd(log *slog.Logger, last []monitor.Reading) {
	for _, r := range last {
		log.Info(fmt.Sprintf("The recording ends after %d readings. %s", r.Seq, r.Summary()))
	}
	switch {
	case len(last) == 0 || last[0].StageCode != int(health.Learning):
	case last[0].RunningHours == 0 && last[0].ConditionCode == int(health.Stopped):
		log.Info("The machine was never heard to turn. If it did, check --scale, " +
			"or give --config with a lower stopped_below_g for a slow, quiet bearing.")
	default:
		log.Info(fmt.Sprintf("That is too little to learn from, which takes %d running snapshots. "+
			"`edged analyze` looks for damage in one file, with no learning.", health.LeastLearningSnapshots))
	}
}

func (c *replayCommand) gatewayOpts() (opts gateway.Opts, err error) {
	opts = gateway.Opts{
		Name: config.ReplayPrefix, Library: c.Library, Models: cmp.Or(c.Models, install.Models()),
		Store: store.Opts{Dir: c.State}, Log: systemd.NewLogger(),
	}
	if c.Name != "" {
		opts.Name += "-" + c.Name
	}
	if err := naming.Check(opts.Name); err != nil {
		return opts, fmt.Errorf("--name %q: %w", c.Name, err)
	}
	opts.Broker, err = publish.ParseBroker(c.Broker, c.Access)
	if err != nil {
		return opts, fmt.Errorf("--broker: %w", err)
	}
	configured, err := c.configured()
	if err != nil {
		return opts, err
	}
	if err := monitor.CheckExpectedLife(c.ExpectedLife); err != nil {
		return opts, fmt.Errorf("--expected-life %s: %w", c.ExpectedLife, err)
	}
	configured.ExpectedLife = cmp.Or(c.ExpectedLife, configured.ExpectedLife)
	rec, err := recording.Open(c.Path, c.files(configured, c.noting(opts.Log)))
	if err != nil {
		return opts, err
	}
	settings, err := c.settings(configured, rec.Mechanics(), rec.Format().RateHz)
	if err != nil {
		return opts, errors.Join(err, rec.Close())
	}
	opts.Source, opts.Started = rec, rec.HoldLog()
	for _, bearing := range rec.Bearings() {
		settings.Bearing = bearing
		opts.Bearings = append(opts.Bearings, settings)
	}
	return opts, nil
}
