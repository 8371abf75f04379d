package publish

import (
	"context"
	"fmt"
	"slices"
	"strings"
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

// report brings Troubles up to date. The log gets them when they have settled, and only if one
// is new: topics are refused and let through one by one, which would use up the journal's allowance.
func (p *Publisher) report(settled bool) {
	troubles := p.refusals.explain()
	var causes []string
	for _, f := range p.refusals.active() {
		causes = append(causes, fmt.Sprint(f.oldest.route(), f.reason))
	}
	linger := max(namesakeSnapshots*p.opts.Snapshot, namesakeLinger)
	if p.namesake.heardSince(time.Now().Add(-linger)) {
		troubles = append(troubles, fmt.Sprintf("another gateway publishes as %q too, as a cloned SD card would, "+
			"so their readings are mixed. Give each its own `gateway` in the config", p.opts.Gateway))
		causes = append(causes, p.opts.Gateway)
	}
	p.troubles.Store(&troubles)
	if !settled {
		return
	}
	isNew := func(cause string) bool { return !slices.Contains(p.logged, cause) }
	switch {
	case slices.ContainsFunc(causes, isNew):
		p.deliveryLog.Warn(fmt.Sprintf("Delivery is impaired: %s.", strings.Join(troubles, "; ")))
	case len(causes) == 0 && len(p.logged) > 0:
		p.deliveryLog.Log(context.Background(), systemd.LevelNotice, "Delivery to the MQTT broker is sound again.")
	}
	p.logged = causes
}
