package e2e

import (
	"bufio"
	varint "encoding/binary"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"edged/internal/testkit"
)

// front stands before a Mosquitto on loopback, and gives it the limits of other brokers.
type front struct {
	// only311 turns MQTT 5 down. noSubscriptions hangs up at one, as some do for a write-only account.
	only311, noSubscriptions bool
	// perSecond, unless 0, is how many messages of a connection pass in a second. The rest get no answer.
	perSecond int

	// refused counts the connections that found no broker.
	refused, discarded atomic.Int64
}

// before returns the URL that leads through the front to the broker.
func (f *front) before(t *testing.T, b *broker) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go f.serve(near, b)
		}
	}()
	return "tcp://" + listener.Addr().String()
}

func (f *front) serve(near net.Conn, b *broker) {
	const connect, publish, subscribe, versionAt = 1, 3, 8, 6
	defer near.Close()
	far, err := net.Dial("tcp", "127.0.0.1:"+b.port)
	if err != nil {
		f.refused.Add(1)
		return
	}
	defer far.Close()
	go func() {
		_, _ = io.Copy(near, far)
		_ = near.Close()
	}()
	from, second, passed := bufio.NewReader(near), time.Now(), 0
	for {
		first, body, err := readFrame(from)
		if err != nil {
			return
		}
		if time.Since(second) > time.Second {
			second, passed = time.Now(), 0
		}
		switch kind := first >> 4; {
		case kind == connect && f.only311 && body[versionAt] == 5:
			_, _ = near.Write([]byte{0x20, 2, 0, 1})
			return
		case kind == subscribe && f.noSubscriptions:
			return
		case kind == publish && f.perSecond > 0 && passed == f.perSecond:
			f.discarded.Add(1)
			continue
		case kind == publish:
			passed++
		}
		_, _ = far.Write(append(varint.AppendUvarint([]byte{first}, uint64(len(body))), body...))
	}
}

func readFrame(from *bufio.Reader) (first byte, body []byte, err error) {
	first, err = from.ReadByte()
	if err != nil {
		return 0, nil, err
	}
	length, err := varint.ReadUvarint(from)
	if err != nil {
		return 0, nil, err
	}
	body = make([]byte, length)
	_, err = io.ReadFull(from, body)
	return first, body, err
}

// inBothVersions runs a test with a broker that has MQTT 5, and with one that has only 3.1.1.
func inBothVersions(t *testing.T, test func(*testing.T, *front)) {
	t.Parallel()
	for name, only311 := range map[string]bool{"MQTT5": false, "MQTT311": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, &front{only311: only311})
		})
	}
}
