package config

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"edged/acquire/board"
	"edged/acquire/emulator"
	"edged/internal/relay"
)

const (
	// maxRelays is more than a Pi has pins for.
	maxRelays = 32
	// relayFolder is the relay unit's RuntimeDirectory. It can be written when the disk cannot.
	relayFolder = "/run/edged-relay"
	relaySocket = "relay.sock"
)

// A line's name has at most 31 bytes in the kernel.
var lineName = regexp.MustCompile(`^\w[\w .+-]{0,30}$`)

// LoadRelays reads only what `edged relay` needs, so that a mistake elsewhere cannot keep it from its lines.
func LoadRelays(path string) (relay.Setup, error) {
	return load(path, func(r io.Reader) (relay.Setup, error) {
		f := defaults()
		if err := decode(r, &f); err != nil && !errors.Is(err, errUnknownKey) {
			return relay.Setup{}, err
		}
		stateDir, err := resolve("state_dir", f.StateDir, filepath.Dir(path))
		if err != nil {
			return relay.Setup{}, err
		}
		return f.relays(stateDir)
	})
}

func (f file) relays(stateDir string) (relay.Setup, error) {
	s := relay.Setup{Relays: f.Relays, Lines: board.Linux{}, Socket: filepath.Join(relayFolder, relaySocket)}
	if f.Source.Emulated {
		s.Lines = emulator.Outputs(filepath.Join(stateDir, "gpio"))
		s.Socket = filepath.Join(stateDir, relaySocket)
	}
	if len(f.Relays) > maxRelays {
		return s, fmt.Errorf("%d [[relay]] tables, over the limit of %d", len(f.Relays), maxRelays)
	}
	for i, r := range f.Relays {
		if err := f.checkRelay(r, f.Relays[:i]); err != nil {
			return s, fmt.Errorf("[[relay]] %d: %w", i+1, err)
		}
	}
	return s, nil
}

func (f file) checkRelay(r relay.Relay, earlier []relay.Relay) error {
	switch {
	case r.Function != relay.Critical && r.Function != relay.Degrading && r.Function != relay.OK:
		return fmt.Errorf(`function = %q: must be "critical", "degrading" or "ok"`, r.Function)
	case !lineName.MatchString(r.Pin):
		return fmt.Errorf(`pin = %q: give a GPIO line's name, as in "GPIO17"`, r.Pin)
	case slices.ContainsFunc(earlier, func(other relay.Relay) bool { return other.Pin == r.Pin }):
		return fmt.Errorf("pin = %q: an earlier relay has that pin", r.Pin)
	case slices.Contains(f.Source.pins(), r.Pin):
		return fmt.Errorf("pin = %q: the converter uses %s", r.Pin, strings.Join(f.Source.pins(), ", "))
	case r.ReleaseOnAck && r.Function == relay.OK:
		return errors.New(`release_on_ack is not for function = "ok"`)
	}
	var names []string
	for _, b := range f.Bearings {
		names = append(names, b.Name)
	}
	return checkNames("bearings", r.Bearings, names)
}

// pins lists the lines of a Pi's header that the converter takes.
func (s source) pins() (pins []string) {
	kind := strings.ToLower(s.Kind)
	if _, onSPI := s.chips()[kind]; onSPI && strings.HasPrefix(s.SPI, "/dev/spidev0.") {
		pins = []string{"GPIO7", "GPIO8", "GPIO9", "GPIO10", "GPIO11"}
	}
	switch {
	case kind == "mcc172":
		// Its address, reset and interrupt, and the clock and trigger that a stack shares.
		return append(pins, "GPIO5", "GPIO6", "GPIO12", "GPIO13", "GPIO16", "GPIO19", "GPIO20", "GPIO26")
	case strings.HasPrefix(kind, "ads131m"):
		return append(pins, s.DRDY)
	}
	return pins
}
