// Package remote carries out the commands that come over MQTT, and answers each.
package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"edged/internal/monitor"
	"edged/internal/plant"
	"edged/internal/waveform"
	"edged/publish"
	"edged/systemd"
)

const (
	// QueueLength is how many commands may wait. It lets one for each bearing come at once.
	QueueLength = 64
	perSecond   = 1
	// rememberedIDs outlast, at that rate, the 15 minutes in which a command can be fresh.
	rememberedIDs = 1024
	// timeout gives up on a hung monitor.
	timeout = 30 * time.Second
)

// The results in a reply. With any but done, nothing has changed.
const (
	done       = "done"
	notAllowed = "not_allowed"
	retained   = "retained"
	oversized  = "oversized"
	tooMany    = "too_many"
	invalid    = "invalid"
	repeated   = "repeated"
	stale      = "stale"
	superseded = "superseded"
	failed     = "failed"
)

// Gateway is what commands act on.
type Gateway interface {
	Name() string
	ApplyIf(ctx context.Context, a monitor.Action, guard func() error) ([]monitor.Event, error)
	Capture(ctx context.Context, bearing string) (waveform.Capture, error)
	Reply(payload []byte)
}

// reply answers one command. docs/reference/plant.md describes each key.
type reply struct {
	Schema  int     `json:"schema"`
	Gateway string  `json:"gateway"`
	Bearing string  `json:"bearing"`
	Command string  `json:"command"`
	ID      *string `json:"id"`
	Result  string  `json:"result"`
	Reason  string  `json:"reason"`
	Stage   *string `json:"stage"`
	File    *string `json:"file"`
}

// Server is for one goroutine.
type Server struct {
	gateway Gateway
	view    *plant.View
	allowed []string
	log     *slog.Logger
	limiter *rate.Limiter
	// done holds the last commands that were carried out. One from before a restart is stale anyway.
	done []commandID
}

type commandID struct{ bearing, name, id string }

// New returns a Server that carries out the commands of these names.
func New(gateway Gateway, view *plant.View, allowed []string, log *slog.Logger) *Server {
	return &Server{
		gateway: gateway, view: view, allowed: allowed, log: log, limiter: rate.NewLimiter(perSecond, QueueLength),
	}
}

// Serve answers commands, one at a time, until ctx is done.
func (s *Server) Serve(ctx context.Context, commands <-chan publish.Command) {
	for {
		select {
		case <-ctx.Done():
			return
		case m := <-commands:
			payload, _ := json.Marshal(s.answer(ctx, m)) // texts always encode
			s.gateway.Reply(payload)
		}
	}
}

func (s *Server) answer(ctx context.Context, m publish.Command) reply {
	r := reply{
		Schema: monitor.Schema, Gateway: s.gateway.Name(), ID: idOf(m.Payload),
		Bearing: fmt.Sprintf("%.65s", m.Bearing), Command: fmt.Sprintf("%.65s", m.Name), // longer than any name
	}
	c, result, err := s.admit(m)
	if err == nil {
		err = s.carryOut(ctx, m, c, &r)
		result = resultOf(err)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the monitor was busy for %s: see `journalctl -u edged` on the gateway", timeout)
	}
	r.Result = result
	if err != nil {
		r.Reason = err.Error()
		s.log.Warn(fmt.Sprintf("The MQTT command %q for %q did nothing: %s.", r.Command, r.Bearing, r.Reason),
			systemd.Subject("commands"))
		return r
	}
	s.done = append(s.done[max(len(s.done)+1-rememberedIDs, 0):], commandID{m.Bearing, m.Name, c.ID})
	s.log.Log(ctx, systemd.LevelNotice, fmt.Sprintf("%s: the %s came over MQTT from %q (%q), with the ID %q.",
		m.Bearing, m.Name, c.Who, c.Why, c.ID))
	return r
}

// admit returns a command, or the result and the reason of its refusal.
func (s *Server) admit(m publish.Command) (c command, result string, err error) {
	switch {
	case !slices.Contains(s.allowed, m.Name):
		return c, notAllowed, fmt.Errorf("mqtt.commands in the gateway's config allows only %q", s.allowed)
	case m.Retained:
		return c, retained, errors.New("a command must not be retained: clear it, and send it without that flag")
	case len(m.Payload) > maxCommandBytes:
		return c, oversized, fmt.Errorf("it has %d bytes, and the limit is %d", len(m.Payload), maxCommandBytes)
	case s.stageOf(m.Bearing) == "":
		return c, invalid, errors.New("the gateway has no bearing of that name")
	}
	c, err = parse(m.Name, m.Payload)
	switch {
	case err != nil:
		return c, invalid, err
	case slices.Contains(s.done, commandID{m.Bearing, m.Name, c.ID}):
		return c, repeated, errors.New("a command with that ID has been carried out already")
	case !s.limiter.Allow():
		return c, tooMany, fmt.Errorf("the limit is %d commands at once, and then %d a second", QueueLength, perSecond)
	}
	return c, "", nil
}

func (s *Server) carryOut(ctx context.Context, m publish.Command, c command, r *reply) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if m.Name == Capture {
		// A capture is harmless whatever has changed.
		if err := s.view.CheckQuote(m.Bearing, c.Stream, c.Seq); errors.Is(err, plant.ErrStale) {
			return err
		}
		capture, err := s.gateway.Capture(ctx, m.Bearing)
		if err == nil {
			r.Reason, r.Stage, r.File = "the waveform is saved on the gateway", &capture.Stage, &capture.Path
		}
		return err
	}
	events, err := s.gateway.ApplyIf(ctx, c.action(m.Name, m.Bearing), func() error { return s.checkSeen(m, c) })
	if err == nil {
		r.Reason, r.Stage = events[0].Reason, &events[0].Stage
	}
	return err
}

var errOtherAlarm = errors.New("that alarm does not stand")

// checkSeen returns an error unless the sender has seen the state that the command would change.
func (s *Server) checkSeen(m publish.Command, c command) error {
	if err := s.view.CheckQuote(m.Bearing, c.Stream, c.Seq); err != nil {
		return err
	}
	if stage := s.stageOf(m.Bearing); m.Name == Ack && c.Stage != stage {
		return fmt.Errorf("%w: %s is %s, and not %s", errOtherAlarm, m.Bearing, stage, c.Stage)
	}
	return nil
}

// stageOf returns "" if there is no such bearing.
func (s *Server) stageOf(bearing string) string {
	for _, b := range s.view.Now().Bearings {
		if b.Name == bearing {
			return b.Stage.String()
		}
	}
	return ""
}

func resultOf(err error) string {
	switch {
	case err == nil:
		return done
	case errors.Is(err, plant.ErrStale):
		return stale
	case errors.Is(err, plant.ErrSuperseded) || errors.Is(err, errOtherAlarm):
		return superseded
	}
	return failed
}
