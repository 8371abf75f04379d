// Package check is `edged check`: it tries each thing that the daemon needs, and
// says what to do about those that fail.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"edged/infer"
	"edged/internal/config"
	"edged/internal/control"
	"edged/internal/gateway"
	"edged/internal/modelbundle"
)

// report prints a line for each finding as it is made.
type report struct {
	out    io.Writer
	failed int
}

func (r *report) line(verdict, part, format string, args ...any) {
	fmt.Fprintf(r.out, "%-4s  %-9s  %s\n", verdict, part, fmt.Sprintf(format, args...))
}

func (r *report) ok(part, format string, args ...any)   { r.line("ok", part, format, args...) }
func (r *report) warn(part, format string, args ...any) { r.line("warn", part, format, args...) }

func (r *report) fail(part, format string, args ...any) {
	r.failed++
	r.line("FAIL", part, format, args...)
}

// Run writes the report, and returns an error if any check failed. With a time for
// levels, it listens that long and proposes thresholds.
func Run(ctx context.Context, out io.Writer, configPath, library string, levels time.Duration) error {
	r := &report{out: out}
	cfg, err := config.Load(configPath)
	if err != nil {
		r.fail("config", "%v", err)
		return errors.New("the other checks need a valid config")
	}
	r.ok("config", "%s: %s watches %s", configPath, cmp.Or(cfg.Gateway, "this gateway"), cfg.Source.Format().Describe())
	if err := gateway.CheckStore(cfg.StateDir, cfg.Source.Format(), cfg.Bearings, cfg.Roster); err != nil {
		r.fail("store", "%v", err)
	} else {
		r.ok("store", "nothing in %s conflicts with the config", cfg.StateDir)
	}
	r.models(ctx, library, cfg)
	status, err := control.GetStatus(cfg.StateDir)
	if errors.Is(err, control.ErrNoDaemon) {
		r.broker(ctx, cfg, nil)
	} else {
		r.broker(ctx, cfg, &status)
	}
	r.relays(ctx, cfg.Plant.Relays, err == nil)
	r.modbus(cfg.Plant.Modbus, err == nil)
	switch {
	case err != nil && !errors.Is(err, control.ErrNoDaemon):
		r.fail("daemon", "%v", err)
	case err == nil && levels > 0:
		r.followLevels(ctx, cfg, levels)
	case err == nil:
		r.askDaemon(cfg, status)
	case levels > 0:
		r.sampleLevels(ctx, cfg, levels)
	default:
		r.sampleOnce(ctx, cfg)
	}
	if r.failed > 0 && ctx.Err() == nil {
		return fmt.Errorf("failed checks: %d", r.failed)
	}
	return ctx.Err()
}

func (r *report) models(ctx context.Context, library string, cfg *config.Config) {
	if err := infer.LoadRuntime(library); err != nil {
		r.fail("library", "%v", err)
		r.warn("models", "not checked without the library")
		return
	}
	r.ok("library", "%s", library)
	bundle, err := modelbundle.Open(cfg.Models)
	if err != nil {
		r.fail("models", "%v. Correct the models key, or leave it out for the default bundle", err)
		return
	}
	defer bundle.Close()
	r.ok("models", "%s in %s gives its recorded answers", bundle.ID(), cfg.Models)
	r.latency(ctx, cfg, bundle)
}
