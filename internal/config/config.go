// Package config reads the daemon's TOML file. docs/configuration.md describes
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
	Gateway  string
	StateDir string
	Models   string
	Broker   publish.Broker
	Source   acquire.Source
	Bearings []monitor.Settings
}

// file is the TOML as written.
type file struct {
	Gateway  string `toml:"gateway"`
	StateDir string `toml:"state_dir"`
	Models   string `toml:"models"`
	Snapshot string `toml:"snapshot"`
	MQTT     struct {
		Broker string `toml:"broker"`
	} `toml:"mqtt"`
	Source   source    `toml:"source"`
	Sensors  sensors   `toml:"sensors"`
	Channels []channel `toml:"channel"`
	Bearings []bearing `toml:"bearing"`
}

func defaults() file {
	f := file{StateDir: "/var/lib/edged", Models: install.Models(), Snapshot: "50s", Source: defaultSource(), Sensors: defaultSensors()}
	f.Gateway, _ = os.Hostname() // an empty name is refused later
	return f
}

// Load reads and checks a config. Its errors name the file and the key.
func Load(path string) (*Config, error) {
	r, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("cannot read the config: %w; use sudo, or join the group edged", err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w; give its path with --config", err)
	}
	defer r.Close()
	c, err := parse(r, filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func parse(r io.Reader, dir string) (c *Config, err error) {
	f := defaults()
	if err := decode(r, &f); err != nil {
		return nil, err
	}
	c = &Config{Gateway: f.Gateway}
	if err := publish.CheckName(f.Gateway); err != nil {
		return nil, fmt.Errorf("gateway = %q: %w", f.Gateway, err)
	}
	if f.Gateway == ReplayPrefix || strings.HasPrefix(f.Gateway, ReplayPrefix+"-") {
		return nil, fmt.Errorf("gateway = %q: this name is kept for `edged replay`; choose another", f.Gateway)
	}
	if c.Broker, err = publish.ParseBroker(f.MQTT.Broker); err != nil {
		return nil, fmt.Errorf("mqtt.broker: %w", err)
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
	if f.Source.Kind = strings.ToLower(f.Source.Kind); f.Source.Kind == "simulated" {
		err = f.useRig(c, snapshot)
	} else {
		err = f.useConverter(c, snapshot, dir)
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
		return 0, fmt.Errorf(`%s = %q: must be whole seconds from %s to %s, written as in "50s" or "72h"`, key, text, least, most)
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
