package main

import (
	"runtime"
	"runtime/debug"
)

// daemonGCPercent suits a heap that is mostly raw waveforms, which last. Go's default would let garbage double it.
const daemonGCPercent = 40

// tuneRuntime sets Go up for the daemon.
func tuneRuntime() {
	debug.SetGCPercent(daemonGCPercent)
	// The source's reader keeps its scheduler slot while it waits in a system call,
	// which would leave a core idle while bearings wait to be assessed.
	if cores := runtime.GOMAXPROCS(0); cores > 1 {
		runtime.GOMAXPROCS(cores + 1)
	}
}
