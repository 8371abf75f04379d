package publish

import (
	"context"
	"fmt"
	"slices"
	"time"

	"edged/systemd"
)

// A namesake counts as gone after this many of its snapshots, and no sooner than namesakeLinger.
const (
	namesakeSnapshots = 3
	namesakeLinger    = time.Minute
)

// Troubles says what goes wrong although the broker is reachable, and what to do about it.
func (p *Publisher) Troubles() []string {
	if troubles := p.troubles.Load(); troubles != nil && p.Connected() {
		return *troubles
	}
	return nil
}

// report brings Troubles up to date, and logs its changes.
func (p *Publisher) report() {
	troubles := p.refusals.explain()
	linger := max(namesakeSnapshots*p.opts.Snapshot, namesakeLinger)
	if p.namesake.heardSince(time.Now().Add(-linger)) {
		troubles = append(troubles, fmt.Sprintf("another gateway publishes as %q too, as a cloned SD card would, "+
			"so their readings are mixed. Give each its own `gateway` in the config", p.opts.Gateway))
	}
	var before []string
	if last := p.troubles.Swap(&troubles); last != nil {
		before = *last
	}
	for _, trouble := range troubles {
		if !slices.Contains(before, trouble) {
			p.opts.Log.Warn(fmt.Sprintf("Delivery is impaired: %s.", trouble))
		}
	}
	if len(troubles) == 0 && len(before) > 0 {
		p.opts.Log.Log(context.Background(), systemd.LevelNotice, "Delivery to the MQTT broker is sound again.")
	}
}
