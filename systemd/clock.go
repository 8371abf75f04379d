package systemd

import "golang.org/x/sys/unix"

// ClockSynced reports whether a time service keeps the wall clock right, as
// `timedatectl` does. It returns nil if the kernel will not say.
func ClockSynced() *bool {
	// The kernel's bound on the error grows to this, in µs, some hours after the last correction.
	const unsynchronised = 16_000_000
	var clock unix.Timex
	if _, err := unix.Adjtimex(&clock); err != nil {
		return nil
	}
	return new(clock.Maxerror < unsynchronised)
}
