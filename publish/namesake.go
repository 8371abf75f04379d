package publish

import (
	"hash/crc32"
	"slices"
	"sync"
	"time"
)

// namesake notices another gateway under this one's name, by newest readings that are not its own.
type namesake struct {
	mu sync.Mutex // guards the rest
	// sent holds the checksums of the last ones, since an MQTT 3.1.1 broker echoes them.
	sent    [1024]uint32
	next    int
	heardAt time.Time
}

func (n *namesake) send(reading []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.sent[n.next] = crc32.ChecksumIEEE(reading)
	n.next = (n.next + 1) % len(n.sent)
}

// hear reports whether a reading is another gateway's.
func (n *namesake) hear(reading []byte, now time.Time) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(reading) == 0 || slices.Contains(n.sent[:], crc32.ChecksumIEEE(reading)) {
		return false
	}
	n.heardAt = now
	return true
}

func (n *namesake) heardSince(when time.Time) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.heardAt.After(when)
}
