package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"syscall"
	"time"

	"edged/internal/config"
	"edged/internal/control"
	"edged/internal/modbus"
	"edged/internal/relay"
)

// relays reports how each stands, and moves none.
func (r *report) relays(ctx context.Context, s relay.Setup, daemonRuns bool) {
	if len(s.Relays) == 0 {
		return
	}
	states, err := s.States(ctx)
	switch {
	case errors.Is(err, control.ErrNoDaemon) && !daemonRuns:
		r.probeLines(s)
		return
	case err != nil:
		r.fail("relay", "%v", err)
		return
	}
	for _, wanted := range s.Relays {
		i := slices.IndexFunc(states, func(state relay.State) bool { return state.Wiring == wanted.Wiring })
		switch {
		case i < 0:
			r.warn("relay", "the %s is not in use yet: restart edged", wanted.Wiring)
		case states[i].Err() != nil:
			r.fail("relay", "%v", states[i].Err())
		case states[i].Cause != "":
			r.warn("relay", "the %s is dropped: %s", wanted.Wiring, states[i].Cause)
		default:
			r.ok("relay", "the %s is energised", wanted.Wiring)
		}
	}
	if !slices.ContainsFunc(s.Relays, func(r relay.Relay) bool { return r.Function == relay.OK }) {
		r.warn("relay", `none has function = "ok", so no relay tells of a sensor fault or a dead daemon`)
	}
}

func (r *report) probeLines(s relay.Setup) {
	for _, wanted := range s.Relays {
		if err := s.Lines.Probe(wanted.Pin); err != nil {
			r.fail("relay", "the %s: %v", wanted.Wiring, err)
		} else {
			r.ok("relay", "the line of the %s is free", wanted.Wiring)
		}
	}
}

// Relay drops the relay on a pin for a moment, and reports whether it came back.
func Relay(ctx context.Context, out io.Writer, configPath, pin string) error {
	s, err := config.LoadRelays(configPath)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(s.Relays, func(r relay.Relay) bool { return r.Pin == pin })
	if i < 0 {
		return fmt.Errorf("--relay %q: no [[relay]] table in %s has that pin", pin, configPath)
	}
	if err := s.Test(ctx, pin); err != nil {
		return err
	}
	r := &report{out: out}
	r.ok("test", "the %s drops for %s: see that its contact has opened", s.Relays[i].Wiring, relay.TestTime)
	select {
	case <-time.After(relay.TestTime + time.Second):
	case <-ctx.Done():
		return ctx.Err()
	}
	r.relays(ctx, s, true)
	if r.failed > 0 {
		return fmt.Errorf("failed checks: %d", r.failed)
	}
	return nil
}

// modbus tries the address: a running daemon must answer there, and otherwise it must be free.
func (r *report) modbus(s modbus.Setup, daemonRuns bool) {
	if s.Listen == "" {
		return
	}
	listener, err := net.Listen("tcp", s.Listen)
	if err == nil {
		_ = listener.Close() // it has taken no connection
	}
	// A port under 1024 may be allowed to the service alone.
	heldByDaemon := daemonRuns && (errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, syscall.EACCES))
	switch {
	case daemonRuns && err == nil:
		r.fail("modbus", "the daemon does not listen at %s: restart it, and see its journal", s.Listen)
	case err != nil && !heldByDaemon:
		r.fail("modbus", "%v. Check modbus.listen, and the gateway's address", err)
	default:
		var blocks []string
		for i, name := range s.Bearings {
			blocks = append(blocks, fmt.Sprintf("%s at %d", name, (i+1)*modbus.BlockSize))
		}
		r.ok("modbus", "%s has the registers of %s", s.Listen, strings.Join(blocks, ", "))
	}
}
