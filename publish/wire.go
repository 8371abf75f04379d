package publish

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"time"
)

// maxIncomingBytes bounds what a packet from the broker can cost. A speed takes a few bytes.
const maxIncomingBytes = 256 << 10

// protocol is one version of MQTT, on paho's packets. Its clients are not used: that of
// 3.1.1 cannot report a refusal, and that of 5 cannot keep the order of several messages in flight.
type protocol interface {
	writeConnect(io.Writer, login) error
	writeRequest(w io.Writer, id uint16, r request) error
	read(frame io.Reader) (packet, error)
}

// These two are the same in every version.
var pingFrame, disconnectFrame = []byte{0xc0, 0}, []byte{0xe0, 0}

// login is what CONNECT carries. The session is always clean, since the outbox is the only queue.
type login struct {
	clientID, username, password string
	// willTopic gets a retained "offline" if the connection breaks. It may be empty.
	willTopic string
}

// request is a message or a subscription, which the broker must answer.
type request struct {
	topic   string
	payload []byte
	retain  bool
	// id is a message's in the outbox, or 0.
	id int64
	// trial sends at QoS 2 and never releases, so that the broker answers without delivering.
	trial     bool
	subscribe bool
	// optional marks a subscription that a write-only account can do without.
	optional bool
	// keepRetain has an MQTT 5 broker show the retain flag of a live message too.
	keepRetain bool
}

func (r request) qos() byte {
	if r.trial {
		return 2
	}
	return 1
}

type packetKind int

const (
	otherPacket packetKind = iota
	connackPacket
	// answerPacket is a PUBACK, a PUBREC or a SUBACK.
	answerPacket
	messagePacket
	pongPacket
	disconnectPacket
)

// packet is what came from the broker.
type packet struct {
	kind   packetKind
	id     uint16
	reason reason
	limits limits

	topic    string
	payload  []byte
	retained bool
}

// limits are what a broker announces in its CONNACK. A 0 is no limit.
type limits struct {
	packetBytes, inFlight int
	keepAlive             time.Duration
	// trials is true if it takes QoS 2 and gives reasons.
	trials bool
}

// oversizeError is a message that was not read.
type oversizeError struct {
	topic string
	bytes uint64
}

func (e oversizeError) Error() string {
	return fmt.Sprintf("a message of %d bytes came on %q, and the limit is %d", e.bytes, e.topic, maxIncomingBytes)
}

// readPacket looks at the length first, because paho allocates whatever that says.
func readPacket(from *bufio.Reader, p protocol) (packet, error) {
	const longestHeader, publishType = 5, 3
	for size := 2; size <= longestHeader; size++ {
		header, err := from.Peek(size)
		if err != nil {
			return packet{}, err
		}
		length, complete := binary.Uvarint(header[1:])
		switch {
		case complete == 0:
			continue
		case length <= maxIncomingBytes:
			return p.read(io.LimitReader(from, int64(size)+int64(length)))
		case header[0]>>4 == publishType:
			return packet{}, oversizeError{topic: peekTopic(from, size), bytes: length}
		}
	}
	return packet{}, fmt.Errorf("its answer is not MQTT, or is over %d bytes", maxIncomingBytes)
}

// peekTopic returns as much of a message's topic as can be read.
func peekTopic(from *bufio.Reader, headerBytes int) string {
	start := headerBytes + 2
	head, err := from.Peek(start)
	if err != nil {
		return ""
	}
	head, _ = from.Peek(start + int(binary.BigEndian.Uint16(head[headerBytes:])))
	return string(head[start:])
}
