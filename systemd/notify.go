package systemd

import (
	"strings"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
)

// Notifier tells the service manager how the daemon is doing. Outside a service
// it does nothing. It is used by one goroutine.
type Notifier struct {
	// feedEvery is 0 without a watchdog.
	feedEvery time.Duration
	fedAt     time.Time
}

// NewNotifier reads the watchdog's setting from the environment.
func NewNotifier() *Notifier {
	timeout, _ := daemon.SdWatchdogEnabled(false) // 0 on any error
	return &Notifier{feedEvery: timeout / 4}
}

// Ready ends the service's start.
func (*Notifier) Ready() { notify(daemon.SdNotifyReady) }

// Stopping says that the daemon is on its way out.
func (*Notifier) Stopping() { notify(daemon.SdNotifyStopping) }

// Status sets the line that `systemctl status` shows.
func (*Notifier) Status(line string) {
	// A line break would start a notification of its own.
	notify("STATUS=" + strings.ReplaceAll(line, "\n", " "))
}

// Progress feeds the watchdog. Call it only as work gets done, as often as you like.
func (n *Notifier) Progress() {
	if n.feedEvery > 0 && time.Since(n.fedAt) >= n.feedEvery {
		n.fedAt = time.Now()
		notify(daemon.SdNotifyWatchdog)
	}
}

func notify(state string) {
	_, _ = daemon.SdNotify(false, state) // if this fails, systemd's timeouts report it
}
