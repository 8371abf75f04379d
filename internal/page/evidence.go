package page

import (
	"edged/health"
	"edged/internal/monitor"
)

// evidence is one snapshot's spectra and waveforms. Nothing changes it once it is made.
type evidence struct {
	*monitor.Outcome
	// closeUps go by channel.
	closeUps map[int]*closeUp
	// kept is true if it comes from a waveform on the disk. Its Reading then has only a Time and a Condition.
	kept bool
}

func isRunning(out *monitor.Outcome) bool {
	return out != nil && out.Reading.ConditionCode == int(health.Running)
}

// Hear must be called from the gateway's Opts.Stored.
func (p *Page) Hear() {
	for name, b := range p.bearings {
		out := p.opts.Gateway.Outcome(name)
		if !isRunning(out) {
			continue
		}
		e := &evidence{Outcome: out, closeUps: map[int]*closeUp{}}
		for _, channel := range b.Channels {
			e.closeUps[channel] = newCloseUp(p.opts.Gateway.Signal(name, channel))
		}
		if last := b.heard.Swap(e); last != nil && last.Reading.Life != out.Reading.Life {
			b.earlier.Store(last)
		}
	}
}

// lastHeard returns a life's last evidence of the running machine since the daemon's start, or nil.
func (b *bearing) lastHeard(life int) *evidence {
	for _, e := range []*evidence{b.heard.Load(), b.earlier.Load()} {
		if e != nil && e.Reading.Life == life {
			return e
		}
	}
	return nil
}
