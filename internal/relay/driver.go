package relay

import (
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"periph.io/x/conn/v3/gpio"

	"edged/acquire/board"
	"edged/systemd"
)

// TestTime is how long a test drops a relay.
const TestTime = 3 * time.Second

// Causes that are the driver's own.
const (
	notYetWatched = "the daemon has given no verdict yet"
	noDaemon      = "the daemon is not running, or is hung"
	driverStopped = "the relay service has stopped"
	underTest     = "it is being tested"
	alarmLost     = "the daemon's store has changed, and no longer has the alarm that dropped it. " +
		"Inspect the bearing, and then run `sudo systemctl restart edged-relay`"
)

// State is how a relay stands.
type State struct {
	Wiring
	// Cause says why it is dropped, and is empty while it is energised.
	Cause string `json:"cause"`
	// Trouble says why its line is not driven.
	Trouble string `json:"trouble"`
}

// Err returns the Trouble, if there is any.
func (s State) Err() error {
	if s.Trouble == "" {
		return nil
	}
	return fmt.Errorf("the %s cannot be driven: %s", s.Wiring, s.Trouble)
}

// driver holds the lines. It is safe for concurrent use.
type driver struct {
	lines board.Outputs
	log   *slog.Logger

	mu      sync.Mutex // guards the rest
	outputs []*output
	// sender is empty while any daemon may send.
	sender   string
	leaseEnd time.Time
}

type output struct {
	State
	line  board.Output // nil until it is first driven
	level gpio.Level
	// demanded is the Cause, but for a test.
	demanded string
	// alarmStream is that of the store whose alarm holds it dropped.
	alarmStream string
	testing     bool
}

// newDriver leaves the lines alone until the first order or the end of a lease. If it
// follows one that has crashed, they may well be right as they are.
func newDriver(s Setup, log *slog.Logger) *driver {
	d := &driver{lines: s.Lines, log: log, leaseEnd: time.Now().Add(lease)}
	for _, r := range s.Relays {
		d.outputs = append(d.outputs, newOutput(r.Wiring))
	}
	return d
}

func newOutput(w Wiring) *output {
	return &output{State: State{Wiring: w, Cause: notYetWatched}, demanded: notYetWatched}
}

func (d *driver) find(pin string) *output {
	if i := slices.IndexFunc(d.outputs, func(o *output) bool { return o.Pin == pin }); i >= 0 {
		return d.outputs[i]
	}
	return nil
}

// take carries an order out. Its list of relays replaces the one before.
func (d *driver) take(order order) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sender != "" && d.sender != order.Sender {
		return fmt.Errorf("the relays follow another edged, whose state folder is %s", d.sender)
	}
	d.sender, d.leaseEnd = order.Sender, time.Now().Add(order.Lease)
	if order.Last {
		d.sender = ""
	}
	var listed []*output
	for _, demand := range order.Demands {
		o := d.find(demand.Pin)
		if o == nil {
			o = newOutput(demand.Wiring)
		}
		o.follow(demand, order.Stream)
		d.drive(o)
		listed = append(listed, o)
	}
	for _, o := range d.outputs {
		if !slices.Contains(listed, o) {
			o.demanded = "it has left the config"
			d.release(o)
		}
	}
	d.outputs = listed
	return nil
}

func (o *output) follow(d demand, stream string) {
	o.Wiring = d.Wiring
	switch {
	case d.Hold:
	case d.Function == OK:
		o.demanded = d.Cause
	case d.Cause != "":
		o.demanded, o.alarmStream = d.Cause, stream
	case o.alarmStream != "" && o.alarmStream != stream:
		// As after a restart on a full disk, or with a restored backup. Nobody has released it.
		o.demanded = alarmLost
	default:
		o.demanded, o.alarmStream = "", ""
	}
}

// expire drops the OK relays once the lease has run out. The others keep what the daemon last said.
func (d *driver) expire() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Now().Before(d.leaseEnd) {
		return
	}
	d.sender = ""
	for _, o := range d.outputs {
		if o.Function == OK {
			o.demanded = noDaemon
		}
		d.drive(o)
	}
}

// drive brings a line to its level, and tells the log of a change. One that fails is tried again next time.
func (d *driver) drive(o *output) {
	before, driven := o.State, o.line != nil
	o.Cause, o.Trouble = o.demanded, ""
	if o.testing && o.Cause == "" {
		o.Cause = underTest
	}
	level := gpio.Level((o.Cause == "") != o.ActiveLow)
	var err error
	if !driven {
		o.line, err = d.lines.Drive(o.Pin, level)
	} else if level != o.level {
		err = o.line.Out(level)
	}
	if err == nil {
		o.level = level
	} else {
		o.Trouble = err.Error()
	}
	if o.State != before || !driven && err == nil {
		d.tell(o.State)
	}
}

func (d *driver) tell(s State) {
	log := d.log.With(systemd.Subject(s.Pin))
	switch {
	case s.Trouble != "":
		log.Error(fmt.Sprintf("The %s cannot be driven: %s.", s.Wiring, s.Trouble))
	case s.Cause != "":
		log.Warn(fmt.Sprintf("The %s is dropped: %s.", s.Wiring, s.Cause))
	default:
		log.Info(fmt.Sprintf("The %s is energised.", s.Wiring))
	}
}

func (d *driver) release(o *output) {
	d.drive(o)
	if o.line != nil {
		_ = o.line.Close() // nothing was buffered
	}
}

// stop drops the OK relays, and leaves every line to the kernel.
func (d *driver) stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, o := range d.outputs {
		if o.Function == OK {
			o.demanded = driverStopped
		}
		o.testing = false
		d.release(o)
	}
	// An order that is still on its way must not take the lines again.
	d.outputs, d.sender = nil, "none, as "+driverStopped
}

func (d *driver) states() (all []State) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, o := range d.outputs {
		all = append(all, o.State)
	}
	return all
}

// test drops a relay for a while. It never energises one, which could free a tripped machine.
func (d *driver) test(pin string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	o := d.find(pin)
	switch {
	case o == nil:
		return fmt.Errorf("no relay is on %s: restart edged if the config has changed", pin)
	case o.Trouble != "":
		return o.Err()
	case o.Cause != "":
		return fmt.Errorf("the %s is dropped already: %s", o.Wiring, o.Cause)
	}
	o.testing = true
	d.drive(o)
	time.AfterFunc(TestTime, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		o.testing = false
		if slices.Contains(d.outputs, o) {
			d.drive(o)
		}
	})
	return o.Err()
}
