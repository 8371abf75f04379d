package publish

import (
	"errors"
	"io"
	"time"

	"github.com/eclipse/paho.golang/packets"
)

// mqtt5 says why it refuses a message, and tells each side the other's limits.
type mqtt5 struct{}

func (mqtt5) writeConnect(w io.Writer, l login) error {
	connect := &packets.Connect{
		ProtocolName: "MQTT", ProtocolVersion: 5, CleanStart: true,
		ClientID: l.clientID, KeepAlive: uint16(keepAlive.Seconds()),
		Username: l.username, UsernameFlag: l.username != "",
		Password: []byte(l.password), PasswordFlag: l.username != "" && l.password != "",
		Properties: &packets.Properties{MaximumPacketSize: new(uint32(maxIncomingBytes))},
	}
	if l.willTopic != "" {
		connect.WillFlag, connect.WillRetain, connect.WillQOS = true, true, 1
		connect.WillTopic, connect.WillMessage = l.willTopic, []byte(offline)
	}
	_, err := connect.WriteTo(w)
	return err
}

func (mqtt5) writeRequest(w io.Writer, id uint16, r request) (err error) {
	if r.subscribe {
		// The optional ones include the gateway's own topics, whose echo would double the traffic.
		options := []packets.SubOptions{{Topic: r.topic, NoLocal: r.optional, RetainAsPublished: r.keepRetain}}
		_, err = (&packets.Subscribe{PacketID: id, Subscriptions: options}).WriteTo(w)
		return err
	}
	message := &packets.Publish{PacketID: id, Topic: r.topic, Payload: r.payload, QoS: r.qos(), Retain: r.retain}
	_, err = message.WriteTo(w)
	return err
}

func (mqtt5) read(frame io.Reader) (packet, error) {
	control, err := packets.ReadPacket(frame)
	if err != nil {
		return packet{}, err
	}
	switch p := control.Content.(type) {
	case *packets.Connack:
		return packet{kind: connackPacket, reason: reason(p.ReasonCode), limits: limitsIn(p.Properties)}, nil
	case *packets.Puback:
		return packet{kind: answerPacket, id: p.PacketID, reason: reason(p.ReasonCode)}, nil
	case *packets.Pubrec:
		return packet{kind: answerPacket, id: p.PacketID, reason: reason(p.ReasonCode)}, nil
	case *packets.Suback:
		return subscriptionAnswer(p.PacketID, p.Reasons)
	case *packets.Publish:
		return packet{kind: messagePacket, topic: p.Topic, payload: p.Payload, retained: p.Retain}, nil
	case *packets.Pingresp:
		return packet{kind: pongPacket}, nil
	case *packets.Disconnect:
		return packet{kind: disconnectPacket, reason: reason(p.ReasonCode)}, nil
	}
	return packet{}, nil
}

func subscriptionAnswer(id uint16, codes []byte) (packet, error) {
	if len(codes) != 1 {
		return packet{}, errors.New("its answer to a subscription is malformed")
	}
	return packet{kind: answerPacket, id: id, reason: reason(codes[0])}, nil
}

func limitsIn(p *packets.Properties) limits {
	l := limits{trials: p.MaximumQOS == nil || *p.MaximumQOS >= 2}
	if p.MaximumPacketSize != nil {
		l.packetBytes = int(min(*p.MaximumPacketSize, 1<<30))
	}
	if p.ReceiveMaximum != nil {
		l.inFlight = int(*p.ReceiveMaximum)
	}
	if p.ServerKeepAlive != nil {
		l.keepAlive = time.Duration(*p.ServerKeepAlive) * time.Second
	}
	return l
}
