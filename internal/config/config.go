// Package config reads the daemon's TOML file. docs/reference/config.md describes
// each key.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"edged/acquire"
	"edged/internal/install"
	"edged/internal/monitor"
	"edged/internal/naming"
	"edged/internal/relay"
	"edged/publish"
)

// ReplayPrefix starts the gateway name of every replay, and of no daemon.
const ReplayPrefix = "replay"

const (
	// Under a second resolves no defect frequency; over ten minutes, a failure
	// can run its course between two readings.
	shortestSnapshot = time.Second
	longestSnapshot  = 10 * time.Minute
)

// Config is a checked configuration.
type Config struct {
	// Gateway is empty unless the file names it.
	Gateway  string
	StateDir string
	// DiskBudgetBytes is for all of the state folder, and OutboxReadings is how many may wait for the broker.
	DiskBudgetBytes, OutboxReadings int64

	Models   string
	Broker   publish.Broker
	Source   acquire.Source
	Bearings []monitor.Settings
	Roster   naming.Roster
	// Listen is the status page's address, or empty for no page.
	Listen string
	Plant  Plant
}

// file is the TOML as written.
type file struct {
	Gateway      *string   `toml:"gateway"`
	StateDir     string    `toml:"state_dir"`
	DiskBudgetMB *int      `toml:"disk_budget_mb"`
	Models       string    `toml:"models"`
	Snapshot     string    `toml:"snapshot"`
	Removed      []string  `toml:"removed_bearings"`
	MQTT         mqtt      `toml:"mqtt"`
	Page         page      `toml:"page"`
	Source       source    `toml:"source"`
	Sensors      sensors   `toml:"sensors"`
	Channels     []channel `toml:"channel"`
	Bearings     []bearing `toml:"bearing"`

	Relays []relay.Relay `toml:"relay"`
	Modbus modbusServer  `toml:"modbus"`
}

func defaults() file {
	return file{
		StateDir: "/var/lib/edged", Models: install.Models(), Snapshot: "50s",
		MQTT: mqtt{OutboxDays: defaultOutboxDays}, Page: page{Listen: defaultListen}, Source: defaultSource(),
		Sensors: defaultSensors(),
	}
}

// Load reads and checks a config. Its errors name the file and the key.
func Load(path string) (*Config, error) {
	return load(path, func(r io.Reader) (*Config, error) { return parse(r, filepath.Dir(path)) })
}

// LoadBearings reads only the [[bearing]] tables, for a recording. They need no source, and no channels.
func LoadBearings(path string) ([]monitor.Settings, error) {
	return load(path, func(r io.Reader) ([]monitor.Settings, error) {
		f := defaults()
		if err := decode(r, &f); err != nil {
			return nil, err
		}
		for i := range f.Bearings {
			f.Bearings[i].Channels, f.Bearings[i].SpeedTopic = []int{1}, ""
		}
		return f.bearings(1)
	})
}

func load[T any](path string, parse func(io.Reader) (T, error)) (none T, _ error) {
	r, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return none, fmt.Errorf("cannot read the config: %w; use sudo, or join the group edged", err)
	}
	if err != nil {
		return none, fmt.Errorf("cannot read the config: %w; give its path with --config", err)
	}
	defer r.Close()
	c, err := parse(r)
	if err != nil {
		return none, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func parse(r io.Reader, dir string) (c *Config, err error) {
	f := defaults()
	if err := decode(r, &f); err != nil {
		return nil, err
	}
	c = new(Config)
	c.Gateway, err = f.gateway()
	if err != nil {
		return nil, err
	}
	c.Broker, err = f.MQTT.broker(dir)
	if err != nil {
		return nil, err
	}
	c.Listen, err = f.Page.address()
	if err != nil {
		return nil, err
	}
	var stateErr, modelsErr error
	c.StateDir, stateErr = resolve("state_dir", f.StateDir, dir)
	c.Models, modelsErr = resolve("models", f.Models, dir)
	if err := cmp.Or(stateErr, modelsErr); err != nil {
		return nil, err
	}
	snapshot, err := wholeSeconds("snapshot", f.Snapshot, shortestSnapshot, longestSnapshot)
	if err != nil {
		return nil, err
	}
	c.Broker, err = f.withDiscovery(c.Broker, snapshot)
	if err != nil {
		return nil, err
	}
	if err := f.limitDisk(c, snapshot); err != nil {
		return nil, err
	}
	f.Source.Kind = strings.ToLower(f.Source.Kind)
	if f.Source.Kind == "simulated" {
		err = f.useRig(c, snapshot)
	} else {
		err = f.useConverter(c, snapshot, dir)
	}
	if err == nil {
		c.Roster, err = f.roster()
	}
	if err == nil {
		c.Plant, err = f.plant(c)
	}
	if err == nil && c.Source.Format().Live {
		for i, b := range f.Bearings {
			if b.WarmUp == "" {
				c.Bearings[i].WarmUp = liveWarmUp
			}
		}
	}
	return c, err
}

// resolve counts a path from the config's own folder.
func resolve(key, path, dir string) (string, error) {
	switch {
	case path == "":
		return "", fmt.Errorf(`%s = "": give a path, or leave the key out for its default`, key)
	case filepath.IsAbs(path):
		return path, nil
	}
	return filepath.Join(dir, path), nil
}

func wholeSeconds(key, text string, least, most time.Duration) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < least || d > most || d%time.Second != 0 {
		return 0, fmt.Errorf(`%s = %q: must be whole seconds from %s to %s, written as in "50s" or "72h"`,
			key, text, least, most)
	}
	return d, nil
}

// within returns an error unless a key's value lies in a range. NaN never does.
func within[T int | float64](key string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("%s = %v: must be from %v to %v", key, value, least, most)
}
