package publish

import "fmt"

// reason is what became of a request: one of MQTT 5's reason codes, or one of the few after them.
type reason int

const (
	unspecified        reason = 0x80
	unsupportedVersion reason = 0x84
	badClientID        reason = 0x85
	badPassword        reason = 0x86
	notAuthorized      reason = 0x87
	unavailable        reason = 0x88
	shuttingDown       reason = 0x8b
	takenOver          reason = 0x8e
	badTopic           reason = 0x90
	tooLarge           reason = 0x95
	rateTooHigh        reason = 0x96
	overQuota          reason = 0x97
)

const (
	// ignored got no answer on a link that still works, and hungUp none before it broke.
	ignored reason = 0x100 + iota
	hungUp
	// overPacketLimit was not sent, because of the limit in the broker's CONNACK.
	overPacketLimit
	// oversizeIncoming is a subscription that brought a message over maxIncomingBytes.
	oversizeIncoming
)

var reasonTexts = map[reason]string{
	unspecified:        "no reason given",
	unsupportedVersion: "unsupported protocol version",
	badClientID:        "client ID not valid",
	badPassword:        "bad user name or password",
	notAuthorized:      "not authorized",
	unavailable:        "server unavailable",
	shuttingDown:       "server shutting down",
	takenOver:          "another client took over the session",
	badTopic:           "topic name not valid",
	tooLarge:           "over its message size limit",
	rateTooHigh:        "message rate too high",
	overQuota:          "quota exceeded",
	ignored:            "it gives no answer",
	hungUp:             "it hangs up",
	oversizeIncoming:   "a message on it was too large",
	overPacketLimit:    "over its packet size limit",
}

func (r reason) Error() string {
	if text, known := reasonTexts[r]; known {
		return text
	}
	return fmt.Sprintf("reason code %#x", int(r))
}

func (r reason) accepted() bool { return r < unspecified }

// inconclusive is true where the request itself may not be at fault, but the pace or the network.
func (r reason) inconclusive() bool {
	return r == ignored || r == hungUp || r == overQuota || r == rateTooHigh
}

// wholeTopic is true where a smaller message would fare no better.
func (r reason) wholeTopic() bool {
	return r == notAuthorized || r == badTopic || r == overQuota || r == rateTooHigh
}

// breaksLink is true where trying again may cost the connection.
func (r reason) breaksLink() bool { return r == hungUp || r == oversizeIncoming }

// explain says what is wrong with a request and some more like it, and what to do.
func (r reason) explain(first request, more int) string {
	if r == oversizeIncoming {
		return fmt.Sprintf("the topic %s is not listened to for now, since a message of over %d KiB came on it. "+
			"Clear it if it is retained", first.topic, maxIncomingBytes>>10)
	}
	what, advice := first.topic, "Check its access rules and size limits"
	switch {
	case first.subscribe:
		what, advice = "a subscription to "+what, "Check its access rules"
	case r == notAuthorized:
		advice = "Check its access rules"
	case r == tooLarge || r == overPacketLimit:
		what, advice = fmt.Sprintf("%d bytes on %s", len(first.payload), what), "Raise that limit"
	}
	if more > 0 {
		what += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Sprintf("the MQTT broker refuses %s: %v. %s", what, r, advice)
}
