package gateway

import (
	"runtime"
	"runtime/metrics"
)

// mostGarbage is three snapshots' worth, and less than GCPercent allows.
const mostGarbage = 512 << 10

// GCPercent is for a daemon, whose heap is mostly raw waveforms that last. Go's own
// would let the page's garbage double it.
const GCPercent = 40

// collectIfDue runs the garbage collector while no reading waits. Left alone, it would
// start in the middle of one.
func collectIfDue() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	if heap[0].Value.Uint64() > heap[1].Value.Uint64()+mostGarbage {
		runtime.GC()
	}
}
