package publish

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
)

// The last level of each of a bearing's topics.
const (
	Readings = "readings"
	Events   = "events"
	latest   = "latest"
)

func statusTopic(gateway string) string { return "edged/" + gateway + "/status" }

func bearingTopic(gateway, bearing, topic string) string {
	return "edged/" + gateway + "/" + bearing + "/" + topic
}

var topicLevel = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_.-]{0,63}$`)

// CheckName returns an error unless name is safe as one level of a topic.
func CheckName(name string) error {
	if !topicLevel.MatchString(name) {
		return errors.New("it goes into MQTT topics, so use 1 to 64 letters, digits, '-', '_' or '.', starting with a letter or digit")
	}
	return nil
}

var wholeTopic = regexp.MustCompile(`^[^#+$\p{C}][^#+\p{C}]{0,255}$`)

// CheckTopic returns an error unless topic names one topic to subscribe to.
func CheckTopic(topic string) error {
	if !wholeTopic.MatchString(topic) {
		return errors.New("give one topic of up to 256 characters, without '#', '+' or a leading '$'")
	}
	return nil
}

// Broker is an MQTT broker's address. The zero value is no broker.
type Broker struct{ url *url.URL }

var defaultPorts = map[string]string{"tcp": "1883", "mqtt": "1883", "ssl": "8883", "tls": "8883", "mqtts": "8883"}

// ParseBroker reads a URL such as tcp://host:1883. Its errors do not repeat the
// text, which may hold a password.
func ParseBroker(text string) (Broker, error) {
	if text == "" {
		return Broker{}, nil
	}
	u, err := url.Parse(text)
	if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" || len(u.Path) > 1 || u.RawQuery != "" || u.Fragment != "" {
		return Broker{}, errors.New("expected a URL such as tcp://localhost:1883, or mqtts://host:8883 for TLS")
	}
	if u.Port() == "" {
		u.Host = net.JoinHostPort(u.Hostname(), defaultPorts[u.Scheme])
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); err != nil || port == 0 {
		return Broker{}, fmt.Errorf("port %s is not from 1 to 65535", u.Port())
	}
	return Broker{u}, nil
}

// IsSet reports whether there is a broker.
func (b Broker) IsSet() bool { return b.url != nil }

// String returns the address without its credentials.
func (b Broker) String() string {
	if !b.IsSet() {
		return ""
	}
	return b.url.Scheme + "://" + b.url.Host
}
