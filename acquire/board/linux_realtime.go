package board

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// realtimePriority is below the kernel's interrupt threads, at 50, which deliver
	// the edges. The unit's LimitRTPRIO must allow it.
	realtimePriority = 40
	// extraProcs outnumber the goroutines that are busy at once.
	extraProcs = 6
	// shortestSlice is the least that Linux takes.
	shortestSlice = 100 * time.Microsecond
)

// Realtime implements Board. The thread stays locked, and so ends with its goroutine.
func (Linux) Realtime() error {
	runtime.LockOSThread()
	easeHandOvers()
	policy := unix.SchedAttr{Policy: unix.SCHED_FIFO, Priority: realtimePriority, Flags: unix.SCHED_FLAG_RESET_ON_FORK}
	if err := unix.SchedSetAttr(0, &policy, 0); err != nil {
		return fmt.Errorf("sampling has no real-time priority (%w) and will miss more samples: "+
			"run edged as its service, or as root", err)
	}
	return nil
}

// easeHandOvers keeps a real-time thread from waiting for ordinary ones. To run Go code after a system
// call, it needs one of the GOMAXPROCS slots. If none is free, an ordinary thread must hand one over,
// and that thread queues behind every busy program. Extra slots make that rare. A garbage collection
// still takes them all, and then a short time slice puts the process's threads first in the queue.
var easeHandOvers = sync.OnceFunc(func() {
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + extraProcs)
	threads, _ := os.ReadDir("/proc/self/task") // sampling goes on without it
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name()) // they are numbers
		shortenSlice(id)
	}
})

// shortenSlice needs no privilege, and gives no more CPU time. New threads inherit it. Linux before 6.12 ignores it.
func shortenSlice(thread int) {
	policy, err := unix.SchedGetAttr(thread, 0)
	if err != nil || policy.Policy != unix.SCHED_NORMAL {
		return
	}
	policy.Runtime = uint64(shortestSlice)
	_ = unix.SchedSetAttr(thread, policy, 0) // the thread may have ended
}
