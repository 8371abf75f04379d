package publish

import (
	"errors"
	"regexp"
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
