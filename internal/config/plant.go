package config

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"edged/internal/modbus"
	"edged/internal/relay"
	"edged/internal/remote"
)

// Plant is how the verdict reaches the plant, and commands come back. Each part is off unless the file sets it.
type Plant struct {
	Relays relay.Setup
	Modbus modbus.Setup
	// Commands names those that are allowed over MQTT.
	Commands []string
	// Settle is the time before the first snapshot begins.
	Settle time.Duration
}

type modbusServer struct {
	Listen   string   `toml:"listen"`
	Bearings []string `toml:"bearings"`
}

func (f file) plant(c *Config) (p Plant, err error) {
	p.Settle, _ = time.ParseDuration(f.Sensors.Settle) // a source that needs it has checked it
	p.Relays, err = f.relays(c.StateDir)
	if err != nil {
		return p, err
	}
	p.Modbus, err = f.Modbus.setup(c.Roster.Watched, c.Roster.Removed)
	if err != nil {
		return p, err
	}
	p.Commands = f.MQTT.Commands
	if err := checkNames("mqtt.commands", p.Commands, remote.Names); err != nil {
		return p, err
	}
	if len(p.Commands) > 0 && !c.Broker.IsSet() {
		return p, errors.New("mqtt.commands: this needs mqtt.broker")
	}
	return p, nil
}

func (m modbusServer) setup(watched, removed []string) (modbus.Setup, error) {
	s := modbus.Setup(m)
	if m.Listen == "" && m.Bearings != nil {
		return s, errors.New("modbus.bearings: this needs modbus.listen")
	}
	if address, err := netip.ParseAddrPort(m.Listen); m.Listen != "" && (err != nil || address.Port() == 0) {
		return s, fmt.Errorf(`modbus.listen = %q: give one of the gateway's IP addresses and a port, `+
			`as in "192.168.1.20:1502"`, m.Listen)
	}
	if len(m.Bearings) == 0 {
		s.Bearings = watched
	}
	return s, checkNames("modbus.bearings", m.Bearings, slices.Concat(watched, removed))
}

// checkNames returns an error unless a key lists known names, each once.
func checkNames(key string, listed, known []string) error {
	for i, name := range listed {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s has %q: it takes only %q", key, name, known)
		}
		if slices.Contains(listed[:i], name) {
			return fmt.Errorf("%s has %q twice", key, name)
		}
	}
	return nil
}
