package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

const brokerTimeout = 10 * time.Second

// subscriber is an ordinary MQTT client that prints the turning points of what it receives.
type subscriber struct {
	client  mqtt.Client
	offline chan struct{}
	// shownEvery is the count of readings from one that is printed to the next.
	shownEvery int

	mu       sync.Mutex // guards the rest
	status   string
	readings int
	lastSeq  int
}

// message holds what is shown of a reading or an event.
type message struct {
	Seq          int      `json:"seq"`
	RunningHours float64  `json:"running_hours"`
	Stage        string   `json:"stage"`
	HI           *float64 `json:"hi"`
	RULHIWSAN    *float64 `json:"rul_hiwsan"`
	RULHours     *float64 `json:"rul_hours"`
	RULHoursLow  *float64 `json:"rul_hours_low"`
	RULHoursHigh *float64 `json:"rul_hours_high"`

	Changed string `json:"changed"`
	From    string `json:"from"`
	To      string `json:"to"`
	Reason  string `json:"reason"`
}

func subscribe(url string, shownEvery int) (*subscriber, error) {
	s := &subscriber{offline: make(chan struct{}), shownEvery: shownEvery}
	opts := mqtt.NewClientOptions().AddBroker(url).SetClientID("demo-subscriber").SetConnectTimeout(brokerTimeout)
	s.client = mqtt.NewClient(opts)
	token := s.client.Connect()
	token.Wait()
	if token.Error() == nil {
		token = s.client.Subscribe("edged/#", 1, s.receive)
		token.Wait()
	}
	return s, token.Error()
}

func (s *subscriber) close() { s.client.Disconnect(250) }

func (s *subscriber) receive(_ mqtt.Client, received mqtt.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var m message
	_ = json.Unmarshal(received.Payload(), &m) // the status is plain text
	line := ""
	switch path.Base(received.Topic()) {
	case "status":
		line = s.takeStatus(string(received.Payload()))
	case "events":
		line = describeEvent(m)
	case "readings":
		line = s.takeReading(m)
	}
	if line != "" {
		fmt.Printf("%-28s %s\n", received.Topic(), line)
	}
}

// takeStatus returns a status that is new. The first "offline" is the last.
func (s *subscriber) takeStatus(status string) string {
	if status == s.status || s.status == "offline" {
		return ""
	}
	s.status = status
	if status == "offline" {
		close(s.offline)
	}
	return status
}

// describeEvent leaves out the changes of speed, of which a dragging bearing makes many.
func describeEvent(m message) string {
	if m.Changed != "stage" && m.Changed != "fault" && m.To != "stopped" {
		return ""
	}
	cause, _, _ := strings.Cut(m.Reason, ";")
	return fmt.Sprintf("%s: %s -> %s at %.1f h\n%28s   %s", m.Changed, m.From, m.To, m.RunningHours, "", cause)
}

func (s *subscriber) takeReading(m message) string {
	if m.Seq <= s.lastSeq {
		return "" // QoS 1 may repeat a message
	}
	s.readings++
	s.lastSeq = m.Seq
	if m.Seq%s.shownEvery != 0 {
		return ""
	}
	return fmt.Sprintf("running_hours=%-4.1f stage=%-9s hi=%s rul_hiwsan=%s rul_hours=%s (%s to %s)",
		m.RunningHours, m.Stage, number(m.HI, 3), number(m.RULHIWSAN, 2),
		number(m.RULHours, 1), number(m.RULHoursLow, 1), number(m.RULHoursHigh, 1))
}

func number(value *float64, decimals int) string {
	if value == nil {
		return "null"
	}
	return fmt.Sprintf("%.*f", decimals, *value)
}

// conclude waits for the daemon's last message, and sums up.
func (s *subscriber) conclude() error {
	select {
	case <-s.offline:
	case <-time.After(brokerTimeout):
		return errors.New("the daemon's offline status did not arrive")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Printf("Received %d of %d readings.\n", s.readings, s.lastSeq)
	return nil
}
