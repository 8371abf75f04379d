package acquire

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"
)

// How many blocks a source may run ahead. A live one must ride out a stalled
// SD card, here for some 25 s; any other only needs to keep a second core busy.
const (
	liveDepth  = 256
	otherDepth = 4
)

const overflowOutage = "edged fell behind its samples: look for a stalled disk or an overloaded CPU"

// Stream reads src on a goroutine of its own and calls take with each block,
// in order, until the source ends, either of them fails or ctx is done. The
// block is valid only during the call. At the end it closes src, if it can.
//
// A live source never waits for take: what does not fit in the queue is
// reported as missed frames. Any other source waits and loses nothing.
func Stream(ctx context.Context, src Source, take func(*Block) error) error {
	live, depth := src.Format().Live, otherDepth
	if live {
		depth = liveDepth
	}
	q := queue{free: make(chan *Block, depth), full: make(chan *Block, depth)}
	for range depth {
		q.free <- new(Block)
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var readErr error
	go func() {
		defer close(q.full)
		if device, ok := src.(io.Closer); ok {
			defer device.Close()
		}
		readErr = q.fill(ctx, src, live)
	}()
	for block := range q.full {
		if ctx.Err() == nil {
			if !live {
				block.Arrived = time.Now()
			}
			if err := take(block); err != nil {
				cancel(err)
			}
		}
		q.free <- block
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(readErr, io.EOF) {
		return nil
	}
	return readErr
}

type queue struct{ free, full chan *Block }

func (q queue) fill(ctx context.Context, src Source, live bool) error {
	overflow, missed, link := new(Block), 0, Link{}
	for ctx.Err() == nil {
		block := overflow
		if !live || len(q.free) > 0 {
			block = <-q.free
		}
		if err := src.Read(ctx, block); err != nil {
			return err
		}
		link.Add(block.Link)
		if block == overflow {
			missed += block.Missed + block.Frames()
			continue
		}
		if missed > 0 {
			block.Outage = cmp.Or(block.Outage, overflowOutage)
		}
		block.Missed, missed = block.Missed+missed, 0
		block.Link, link = link, Link{}
		block.Arrived = time.Now()
		q.full <- block
	}
	return ctx.Err()
}
