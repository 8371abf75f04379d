package publish

import (
	"context"
	"log/slog"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"edged/internal/testkit"
)

type memoryOutbox []Message

func (o *memoryOutbox) Pending(limit int) ([]Message, error) { return (*o)[:min(limit, len(*o))], nil }
func (o *memoryOutbox) Latest(string) []byte                 { return nil }

func (o *memoryOutbox) Acknowledge(batch []Message) { *o = (*o)[len(batch):] }

// serve plays a broker for one connection, and returns the payloads that it
// acknowledged. Unlike Mosquitto, it can hang up just before a PUBACK.
func serve(listener net.Listener, hangUpAt string) (acknowledged []string) {
	conn, err := listener.Accept()
	if err != nil {
		return nil
	}
	defer conn.Close()
	for {
		packet, _ := packets.ReadPacket(conn)
		switch p := packet.(type) {
		case *packets.ConnectPacket:
			_ = packets.NewControlPacket(packets.Connack).Write(conn)
		case *packets.PublishPacket:
			if string(p.Payload) == hangUpAt {
				return acknowledged
			}
			acknowledged = append(acknowledged, string(p.Payload))
			_ = (&packets.PubackPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Puback}, MessageID: p.MessageID}).Write(conn)
		default:
			return acknowledged
		}
	}
}

func TestAMessageWithoutAPubackIsSentAgain(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	defer listener.Close()
	second := make(chan []string, 1)
	go func() {
		serve(listener, "one")
		second <- serve(listener, "")
	}()

	broker, err := ParseBroker("tcp://"+listener.Addr().String(), Access{})
	testkit.Check(t, err)
	outbox := &memoryOutbox{{1, "b", Readings, []byte("one")}, {2, "b", Readings, []byte("two")}}
	finish := make(chan struct{})
	close(finish)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	testkit.Check(t, New(Opts{Broker: broker, Gateway: "g", Log: slog.New(slog.DiscardHandler)}, outbox).Run(ctx, finish))
	testkit.Check(t, listener.Close())
	if got := <-second; !slices.Equal(got, []string{"online", "one", "two", "offline"}) || len(*outbox) > 0 {
		t.Errorf("the second connection carried %q, and %d messages are left", got, len(*outbox))
	}
}

func TestNamesStayInsideTheirTopicLevel(t *testing.T) {
	for name, good := range map[string]bool{"rig-1": true, "Süd_2.a": true, "": false, "a/b": false, "a+": false, "#": false, "$SYS": false, "a\n": false} {
		if err := CheckName(name); (err == nil) != good {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestParseBroker(t *testing.T) {
	for text, want := range map[string]string{
		"mqtt://user:secret@host": "mqtt://host:1883", "mqtts://host/": "mqtts://host:8883", "TCP://[::1]:9": "tcp://[::1]:9",
		"host": "", "http://host": "", "tcp://host/topic": "", "tcp://host:99999": "",
	} {
		if got, err := ParseBroker(text, Access{}); got.String() != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q and %v, want %q", text, got, err, want)
		}
	}
}
