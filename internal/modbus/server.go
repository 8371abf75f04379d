// Package modbus serves the verdict as read-only registers, over Modbus TCP.
package modbus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"syscall"
	"time"

	"github.com/simonvetter/modbus"

	"edged/internal/plant"
	"edged/systemd"
)

const (
	// mostConnections leaves room for those that a PLC's power cut has left open. One more is closed at once.
	mostConnections = 16
	idleTimeout     = 2 * time.Minute
	// answerDelay holds a client that polls without a pause to 200 reads a second.
	answerDelay = 5 * time.Millisecond
	listenRetry = 2 * time.Second
)

// Setup says where and what to serve.
type Setup struct {
	// Listen is empty for no server.
	Listen string
	// Bearings names the blocks of registers, in order. One that is no longer watched is all unknown.
	Bearings []string
}

// KeepServing answers until its result is called. If the address cannot be had, as
// before the network is up, it says so once and goes on trying.
func (s Setup) KeepServing(view *plant.View, log *slog.Logger) (stop func()) {
	log = log.With(systemd.Subject("modbus"))
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		server, err := s.start(view, log)
		if err != nil {
			log.Error(fmt.Sprintf("Modbus cannot be served: %v. Monitoring goes on, and edged keeps trying.", err))
		}
		for ; err != nil; server, err = s.start(view, log) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(listenRetry):
			}
		}
		log.Info(fmt.Sprintf("Modbus TCP is served at %s, read-only.", s.Listen))
		<-ctx.Done()
		_ = server.Stop() // nothing can be done about a listener that does not close
	})
	return func() {
		cancel()
		serving.Wait()
	}
}

func (s Setup) start(view *plant.View, log *slog.Logger) (*modbus.ModbusServer, error) {
	server, err := modbus.NewServer(&modbus.ServerConfiguration{
		URL: "tcp://" + s.Listen, Timeout: idleTimeout, MaxClients: mostConnections,
		Logger: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}, handler{view, s.Bearings})
	if err != nil {
		return nil, err
	}
	err = server.Start()
	if errors.Is(err, syscall.EACCES) {
		err = fmt.Errorf("%w; a port under 1024 needs the capability that docs/guides/connect.md names", err)
	}
	return server, err
}

// handler gives the same registers as input and as holding registers, to any unit ID.
type handler struct {
	view     *plant.View
	bearings []string
}

func (h handler) HandleInputRegisters(r *modbus.InputRegistersRequest) ([]uint16, error) {
	return h.read(r.Addr, r.Quantity)
}

func (h handler) HandleHoldingRegisters(r *modbus.HoldingRegistersRequest) ([]uint16, error) {
	if r.IsWrite {
		return nil, modbus.ErrIllegalFunction
	}
	return h.read(r.Addr, r.Quantity)
}

func (handler) HandleCoils(*modbus.CoilsRequest) ([]bool, error) {
	return nil, modbus.ErrIllegalFunction
}

func (handler) HandleDiscreteInputs(*modbus.DiscreteInputsRequest) ([]bool, error) {
	return nil, modbus.ErrIllegalFunction
}

func (h handler) read(address, count uint16) ([]uint16, error) {
	time.Sleep(answerDelay)
	registers := read(h.view.Now(), h.bearings, int(address), int(count))
	if registers == nil {
		return nil, modbus.ErrIllegalDataAddress
	}
	return registers, nil
}
