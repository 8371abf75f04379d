package emulator

import (
	"context"
	"io"
	"strings"
	"time"

	"edged/acquire"
	"edged/acquire/adc"
)

// Source runs a converter on an emulated Board, at a multiple of real time.
type Source struct {
	*adc.Source
	Board *Board
	// End is the Board's time at which the signal ends.
	End   time.Duration
	Pacer acquire.Pacer
}

// Format implements acquire.Source. A clock that is not held to real time can wait.
func (s *Source) Format() acquire.Format {
	format := s.Source.Format()
	_, name, _ := strings.Cut(format.Converter, " ")
	format.Converter, format.Live = "an emulated "+name, s.Pacer.Speedup == 1
	return format
}

// Skip implements acquire.Source, so that a restart does not renew the bearing.
func (s *Source) Skip(snapshots int64) {
	s.Board.now = time.Duration(snapshots) * s.Format().SnapshotLength()
}

// Read implements acquire.Source.
func (s *Source) Read(ctx context.Context, b *acquire.Block) error {
	before := s.Board.now
	if before >= s.End {
		return io.EOF
	}
	if err := s.Source.Read(ctx, b); err != nil {
		return err
	}
	return s.Pacer.Wait(ctx, s.Board.now-before)
}
