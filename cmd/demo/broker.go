package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// startBroker starts an MQTT broker on a free loopback port.
func startBroker(dir string) (url string, stop func(), err error) {
	broker, err := server.NewServer(&server.Options{
		ServerName: "edged-demo",
		Host:       "127.0.0.1",
		Port:       server.RANDOM_PORT,
		MQTT:       server.MQTTOpts{Host: "127.0.0.1", Port: server.RANDOM_PORT},
		JetStream:  true, // its MQTT keeps sessions and retained messages there
		StoreDir:   dir,
		NoLog:      true,
		NoSigs:     true,
	})
	if err != nil {
		return "", nil, err
	}
	stop = func() {
		broker.Shutdown()
		broker.WaitForShutdown()
	}
	broker.Start()
	if !broker.ReadyForConnections(10 * time.Second) {
		stop()
		return "", nil, errors.New("the embedded broker did not start")
	}
	info, err := broker.Varz(nil)
	if err != nil {
		stop()
		return "", nil, err
	}
	return fmt.Sprintf("tcp://127.0.0.1:%d", info.MQTT.Port), stop, nil
}
