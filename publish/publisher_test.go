package publish

import (
	"context"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/eclipse/paho.golang/packets"

	"edged/internal/testkit"
)

type memoryOutbox struct {
	messages []Message
	skipped  int64
}

func (o *memoryOutbox) Pending(limit int) ([]Message, error) {
	pending := slices.DeleteFunc(slices.Clone(o.messages), func(m Message) bool { return m.ID <= o.skipped })
	return pending[:min(limit, len(pending))], nil
}

func (o *memoryOutbox) Acknowledge(batch []Message) {
	for _, done := range batch {
		o.messages = slices.DeleteFunc(o.messages, func(m Message) bool { return m.ID == done.ID })
	}
}

func (o *memoryOutbox) Skip(first Message)   { o.skipped = first.ID }
func (o *memoryOutbox) Rewind()              { o.skipped = 0 }
func (o *memoryOutbox) Latest(string) []byte { return nil }

func readings(payloads ...string) *memoryOutbox {
	outbox := new(memoryOutbox)
	for i, payload := range payloads {
		outbox.messages = append(outbox.messages, Message{int64(i + 1), "b", Readings, []byte(payload)})
	}
	return outbox
}

// scripted is a broker that can do what Mosquitto cannot, such as hang up just before a PUBACK.
type scripted struct {
	// judge decides on each message. It is told how often that payload has come, this time included.
	judge func(payload string, times int) reason
	// delay comes before each PUBACK, but not before the answer to a ping.
	delay time.Duration
	// packetLimit, if it is not nil, is announced to the next connection alone.
	packetLimit atomic.Pointer[uint32]
	// publisher is deliver's.
	publisher *Publisher

	mu       sync.Mutex // guards the rest
	times    map[string]int
	accepted []*packets.Publish
}

func (s *scripted) serve(conn net.Conn) {
	defer conn.Close()
	out := packets.NewThreadSafeConn(conn)
	for {
		control, err := packets.ReadPacket(conn)
		if err != nil {
			return
		}
		switch p := control.Content.(type) {
		case *packets.Connect:
			limit := &packets.Properties{MaximumPacketSize: s.packetLimit.Swap(nil)}
			_, _ = (&packets.Connack{Properties: limit}).WriteTo(out)
		case *packets.Pingreq:
			_, _ = packets.NewControlPacket(packets.PINGRESP).WriteTo(out)
		case *packets.Subscribe:
			_, _ = (&packets.Suback{PacketID: p.PacketID, Reasons: []byte{0}}).WriteTo(out)
		case *packets.Publish:
			why := s.take(p)
			if why == hungUp {
				return
			}
			answer := func() { _, _ = (&packets.Puback{PacketID: p.PacketID, ReasonCode: byte(why)}).WriteTo(out) }
			if why != ignored && s.delay > 0 {
				time.AfterFunc(s.delay, answer)
			} else if why != ignored {
				answer()
			}
		}
	}
}

func (s *scripted) take(p *packets.Publish) (why reason) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.times[string(p.Payload)]++
	if s.judge != nil && !p.Retain {
		why = s.judge(string(p.Payload), s.times[string(p.Payload)])
	}
	if why.accepted() {
		s.accepted = append(s.accepted, p)
	}
	return why
}

// dial gives a connection in memory, which unlike a socket lets a virtual clock run.
func (s *scripted) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	go s.serve(far)
	return near, nil
}

// deliver runs a publisher on a virtual clock until the outbox is empty, and returns the readings that were accepted.
func (s *scripted) deliver(t *testing.T, opts Opts, outbox *memoryOutbox) (payloads []string) {
	s.times = map[string]int{}
	broker, err := ParseBroker("tcp://scripted", Access{})
	testkit.Check(t, err)
	broker.dialer = s.dial
	opts.Broker = broker.WithHomeAssistant(opts.Broker.homeAssistant)
	opts.Gateway, opts.Log = "g", slog.New(slog.DiscardHandler)
	synctest.Test(t, func(t *testing.T) {
		finish := make(chan struct{})
		close(finish)
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		s.publisher = New(opts, outbox)
		testkit.Check(t, s.publisher.Run(ctx, finish))
	})
	if len(outbox.messages) > 0 {
		t.Errorf("%d messages are left", len(outbox.messages))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.accepted {
		if !p.Retain {
			payloads = append(payloads, string(p.Payload))
		}
	}
	return payloads
}

func TestAMessageThatWasNotAcceptedIsSentAgain(t *testing.T) {
	for _, why := range []reason{hungUp, ignored, overQuota, notAuthorized} {
		t.Run(why.Error(), func(t *testing.T) {
			broker := &scripted{judge: func(payload string, times int) reason {
				if payload != "one" && times == 1 {
					return why
				}
				return 0
			}}
			got := broker.deliver(t, Opts{}, readings("one", "two", "three"))
			// A hang-up may take the PUBACK before it along.
			if !slices.Equal(slices.Compact(got), []string{"one", "two", "three"}) {
				t.Errorf("it accepted %q", got)
			}
			if wasCut := broker.publisher.pace.cutTo > 0; wasCut != (why != notAuthorized) {
				t.Errorf("the pace was cut: %t", wasCut)
			}
		})
	}
}

func TestARaisedPacketLimitIsFoundWithoutGoingOffline(t *testing.T) {
	broker := new(scripted)
	broker.packetLimit.Store(new(uint32(100)))
	large := strings.Repeat("x", 100)
	got := broker.deliver(t, Opts{}, readings(large, "small"))
	if !slices.Equal(got, []string{"small", large}) || broker.times[offline] != 1 {
		t.Errorf("it accepted %q, and went offline %d times", got, broker.times[offline])
	}
}

// The broker sends the will of a gateway that lost its power only after the new process has connected.
func TestOnlineIsRepeatedOnceAnOldWillMustHaveGone(t *testing.T) {
	broker := new(scripted)
	broker.judge = func(string, int) reason {
		if broker.times[online] < 2 {
			return notAuthorized
		}
		return 0
	}
	if got := broker.deliver(t, Opts{}, readings("one")); len(got) != 1 || broker.times[online] != 2 {
		t.Errorf("it accepted %q, and said online %d times", got, broker.times[online])
	}
}

func TestALimitThatIsRaisedInStepsLetsThroughWhatFits(t *testing.T) {
	limit := len("small")
	broker := &scripted{judge: func(payload string, _ int) reason {
		if len(payload) > limit {
			return tooLarge
		}
		limit *= 2
		return 0
	}}
	got := broker.deliver(t, Opts{}, readings("the largest one", "middling", "small"))
	if !slices.Equal(got, []string{"small", "middling", "the largest one"}) {
		t.Errorf("it accepted %q", got)
	}
}

func TestABrokerThatAnswersLateIsWaitedFor(t *testing.T) {
	broker := &scripted{delay: 3 * firstAnswerTimeout}
	if got := broker.deliver(t, Opts{}, readings("one")); !slices.Contains(got, "one") || len(got) > 3 {
		t.Errorf("it accepted %q", got)
	}
}

func TestARemovedBearingIsClearedAndItsOutboxStillGoes(t *testing.T) {
	broker := new(scripted)
	opts := Opts{Removed: []string{"b"}, Broker: Broker{homeAssistant: &HomeAssistant{Prefix: "ha"}}}
	got := broker.deliver(t, opts, readings("one"))
	var cleared []string
	for _, p := range broker.accepted {
		if p.Retain && len(p.Payload) == 0 {
			cleared = append(cleared, p.Topic)
		}
	}
	if !slices.Equal(cleared, []string{"ha/device/edged__g__b/config", "edged/g/b/latest"}) || len(got) != 1 {
		t.Errorf("it cleared %q, and sent %q", cleared, got)
	}
}

func TestParseBroker(t *testing.T) {
	for text, want := range map[string]string{
		"mqtt://user:secret@host": "mqtt://host:1883", "mqtts://host/": "mqtts://host:8883",
		"TCP://[::1]:9": "tcp://[::1]:9",
		"host":          "", "http://host": "", "tcp://host/topic": "", "tcp://host:99999": "",
	} {
		if got, err := ParseBroker(text, Access{}); got.String() != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q and %v, want %q", text, got, err, want)
		}
	}
}
