package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

const (
	// shownEvery is two hours of 50 s snapshots.
	shownEvery = 144
	patience   = 10 * time.Second
)

// subscriber is an ordinary MQTT client that prints what it receives.
type subscriber struct {
	client  mqtt.Client
	offline chan struct{}

	mu       sync.Mutex // guards the rest
	readings int
	lastSeq  int
	sample   []byte // the newest reading with an HI
}

func subscribe(url string) (*subscriber, error) {
	s := &subscriber{offline: make(chan struct{}, 1)}
	s.client = mqtt.NewClient(
		mqtt.NewClientOptions().AddBroker(url).SetClientID("demo-subscriber").SetConnectTimeout(patience))
	token := s.client.Connect()
	token.Wait()
	if token.Error() == nil {
		token = s.client.Subscribe("edged/#", 1, s.receive)
		token.Wait()
	}
	return s, token.Error()
}

func (s *subscriber) close() { s.client.Disconnect(250) }

func (s *subscriber) receive(_ mqtt.Client, m mqtt.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	show := func(format string, args ...any) { fmt.Printf("%-28s %s\n", m.Topic(), fmt.Sprintf(format, args...)) }
	var keys map[string]any
	_ = json.Unmarshal(m.Payload(), &keys) // the status is plain text
	switch path.Base(m.Topic()) {
	case "status":
		show("%s", m.Payload())
		if string(m.Payload()) == "offline" && len(s.offline) == 0 {
			s.offline <- struct{}{}
		}
	case "events":
		show("%s: %s -> %s", keys["changed"], keys["from"], keys["to"])
	case "readings":
		seq, _ := keys["seq"].(float64)
		if int(seq) <= s.lastSeq {
			return // QoS 1 may repeat a message
		}
		s.readings, s.lastSeq = s.readings+1, int(seq)
		if keys["hi"] != nil {
			s.sample = m.Payload()
		}
		if s.lastSeq%shownEvery == 0 {
			show("seq=%-4d running_hours=%-4.1f stage=%-9s hi=%s rul_hiwsan=%s rul_hours=%s (%s to %s)",
				s.lastSeq, keys["running_hours"], keys["stage"], number(keys["hi"], 3), number(keys["rul_hiwsan"], 2),
				number(keys["rul_hours"], 1), number(keys["rul_hours_low"], 1), number(keys["rul_hours_high"], 1))
		}
	}
}

func number(value any, decimals int) string {
	if value == nil {
		return "null"
	}
	return fmt.Sprintf("%.*f", decimals, value)
}

// conclude waits for the daemon's last message, and sums up.
func (s *subscriber) conclude() error {
	select {
	case <-s.offline:
	case <-time.After(patience):
		return errors.New("the daemon's offline status did not arrive")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var whole bytes.Buffer
	if json.Indent(&whole, s.sample, "", "  ") == nil {
		fmt.Printf("\nThe last reading before the rig seized, in full:\n%s\n", &whole)
	}
	fmt.Printf("Received %d of %d readings.\n", s.readings, s.lastSeq)
	return nil
}
