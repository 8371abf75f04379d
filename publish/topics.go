package publish

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"
)

// The last level of each of a bearing's topics.
const (
	Readings = "readings"
	Events   = "events"
	latest   = "latest"
)

func gatewayTopic(gateway, rest string) string { return "edged/" + gateway + "/" + rest }

func statusTopic(gateway string) string { return gatewayTopic(gateway, "status") }

func bearingTopic(gateway, bearing, topic string) string {
	return gatewayTopic(gateway, bearing+"/"+topic)
}

func isLatestTopic(gateway, topic string) bool {
	return strings.HasPrefix(topic, gatewayTopic(gateway, "")) && strings.HasSuffix(topic, "/"+latest)
}

var wholeTopic = regexp.MustCompile(`^[^#+$\p{C}][^#+\p{C}]*$`)

// CheckTopic returns an error unless topic names one topic to subscribe to.
func CheckTopic(topic string) error {
	if utf8.RuneCountInString(topic) > 256 || !wholeTopic.MatchString(topic) {
		return errors.New("give one topic of up to 256 characters, without '#', '+' or a leading '$'")
	}
	return nil
}
