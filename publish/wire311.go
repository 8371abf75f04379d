package publish

import (
	"cmp"
	"io"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

// mqtt311 has no way to refuse a message but to hang up.
type mqtt311 struct{}

var connackReasons = map[byte]reason{
	packets.ErrRefusedBadProtocolVersion:    unsupportedVersion,
	packets.ErrRefusedIDRejected:            badClientID,
	packets.ErrRefusedServerUnavailable:     unavailable,
	packets.ErrRefusedBadUsernameOrPassword: badPassword,
	packets.ErrRefusedNotAuthorised:         notAuthorized,
}

func (mqtt311) writeConnect(w io.Writer, l login) error {
	connect := &packets.ConnectPacket{
		FixedHeader:  packets.FixedHeader{MessageType: packets.Connect},
		ProtocolName: "MQTT", ProtocolVersion: 4, CleanSession: true,
		ClientIdentifier: l.clientID, Keepalive: uint16(keepAlive.Seconds()),
		Username: l.username, UsernameFlag: l.username != "",
		Password: []byte(l.password), PasswordFlag: l.username != "" && l.password != "",
	}
	if l.willTopic != "" {
		connect.WillFlag, connect.WillRetain, connect.WillQos = true, true, 1
		connect.WillTopic, connect.WillMessage = l.willTopic, []byte(offline)
	}
	return connect.Write(w)
}

func (mqtt311) writeRequest(w io.Writer, id uint16, r request) error {
	if r.subscribe {
		header := packets.FixedHeader{MessageType: packets.Subscribe, Qos: 1}
		subscription := packets.SubscribePacket{
			FixedHeader: header, MessageID: id, Topics: []string{r.topic}, Qoss: []byte{0},
		}
		return subscription.Write(w)
	}
	header := packets.FixedHeader{MessageType: packets.Publish, Qos: r.qos(), Retain: r.retain}
	message := packets.PublishPacket{FixedHeader: header, MessageID: id, TopicName: r.topic, Payload: r.payload}
	return message.Write(w)
}

func (mqtt311) read(frame io.Reader) (packet, error) {
	control, err := packets.ReadPacket(frame)
	if err != nil {
		return packet{}, err
	}
	switch p := control.(type) {
	case *packets.ConnackPacket:
		if p.ReturnCode == packets.Accepted {
			return packet{kind: connackPacket}, nil
		}
		return packet{kind: connackPacket, reason: cmp.Or(connackReasons[p.ReturnCode], unspecified)}, nil
	case *packets.PubackPacket:
		return packet{kind: answerPacket, id: p.MessageID}, nil
	case *packets.SubackPacket:
		return subscriptionAnswer(p.MessageID, p.ReturnCodes)
	case *packets.PublishPacket:
		return packet{kind: messagePacket, topic: p.TopicName, payload: p.Payload, retained: p.Retain}, nil
	case *packets.PingrespPacket:
		return packet{kind: pongPacket}, nil
	}
	return packet{}, nil
}
