package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"edged/internal/install"
	"edged/internal/naming"
	"edged/publish"
)

const (
	defaultOutboxDays, mostOutboxDays = 90, 3650
	// A bearing's share holds a full outbox, and still three months of history in full.
	budgetMBEach                = 500
	leastBudgetMB, mostBudgetMB = 20, 1_000_000
)

type mqtt struct {
	Broker     string  `toml:"broker"`
	OutboxDays float64 `toml:"outbox_days"`
	publish.Access
	Commands            []string `toml:"commands"`
	HomeAssistant       bool     `toml:"home_assistant"`
	HomeAssistantPrefix *string  `toml:"home_assistant_prefix"`
}

func (f file) gateway() (string, error) {
	if f.Gateway == nil {
		return "", nil
	}
	name := *f.Gateway
	if err := naming.Check(name); err != nil {
		return "", fmt.Errorf("gateway = %q: %w", name, err)
	}
	if name == ReplayPrefix || strings.HasPrefix(name, ReplayPrefix+"-") {
		return "", fmt.Errorf("gateway = %q: this name is kept for `edged replay`; choose another", name)
	}
	return name, nil
}

func (m mqtt) broker(dir string) (publish.Broker, error) {
	for _, path := range []*string{&m.PasswordFile, &m.CAFile, &m.CertFile, &m.KeyFile} {
		if *path != "" && !strings.HasPrefix(*path, publish.CredentialsVariable) {
			*path, _ = resolve("", *path, dir) // fails only for an empty path
		}
	}
	broker, err := publish.ParseBroker(m.Broker, m.Access)
	if err != nil {
		return broker, fmt.Errorf("mqtt.broker: %w", err)
	}
	return broker, nil
}

func (f file) withDiscovery(broker publish.Broker, snapshot time.Duration) (publish.Broker, error) {
	m := f.MQTT
	prefix := *cmp.Or(m.HomeAssistantPrefix, new(publish.HomeAssistantPrefix))
	switch err := publish.CheckTopic(prefix); {
	case !m.HomeAssistant && m.HomeAssistantPrefix != nil:
		return broker, errors.New("mqtt.home_assistant_prefix: this needs mqtt.home_assistant = true")
	case !m.HomeAssistant:
		return broker, nil
	case !broker.IsSet():
		return broker, errors.New("mqtt.home_assistant: this needs mqtt.broker")
	case err != nil:
		return broker, fmt.Errorf("mqtt.home_assistant_prefix = %q: %w", prefix, err)
	case strings.HasSuffix(prefix, "/"):
		return broker, fmt.Errorf("mqtt.home_assistant_prefix = %q: leave out the last '/'", prefix)
	}
	channels := map[string][]int{}
	for _, b := range f.Bearings {
		channels[b.Name] = b.Channels
	}
	return broker.WithHomeAssistant(&publish.HomeAssistant{Prefix: prefix, Version: install.Version(),
		Snapshot: snapshot, Channels: channels}), nil
}

// limitDisk counts the outbox's days in snapshots, so that no clock can empty it.
func (f file) limitDisk(c *Config, snapshot time.Duration) error {
	budgetMB := *cmp.Or(f.DiskBudgetMB, new(budgetMBEach*max(len(f.Bearings), 1)))
	c.DiskBudgetBytes = int64(budgetMB) * 1e6
	c.OutboxReadings = max(int64(f.MQTT.OutboxDays*24/snapshot.Hours()+0.5), 1) * int64(len(f.Bearings))
	return cmp.Or(within("disk_budget_mb", budgetMB, leastBudgetMB, mostBudgetMB),
		within("mqtt.outbox_days", f.MQTT.OutboxDays, 0.001, mostOutboxDays))
}
