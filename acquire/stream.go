package acquire

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"sync/atomic"
	"time"
)

// How far a source may run ahead. A live one must ride out a stalled SD card or a
// reload, even in blocks of 10 ms; any other only needs to keep a second core busy.
const (
	liveSeconds = 25
	liveDepth   = 100 * liveSeconds
	otherDepth  = 4
)

const overflowOutage = "edged fell behind its samples: look for a stalled disk or an overloaded CPU"

// Stream calls take with each block of src, in order, until the source ends, either of
// them fails or ctx is done. The block is valid only during the call. At the end it
// closes src, if it can.
//
// A live source never waits for take: what does not fit in the queue is
// reported as missed frames. Any other source waits and loses nothing.
func Stream(ctx context.Context, src Source, take func(*Block) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	give := func(b *Block) {
		if err := take(b); err != nil {
			cancel(err)
		}
	}
	read := readAhead
	if !src.Format().Live && runtime.GOMAXPROCS(0) == 1 {
		read = readInTurn
	}
	err := read(ctx, src, give)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// readInTurn is for a single core. A reader of its own would gain nothing there, and while it
// waited in a system call, it would keep the core from a block for up to 10 ms.
func readInTurn(ctx context.Context, src Source, give func(*Block)) error {
	defer closeSource(src)
	block := new(Block)
	for ctx.Err() == nil {
		if err := src.Read(ctx, block); err != nil {
			return err
		}
		block.Arrived = time.Now()
		give(block)
	}
	return ctx.Err()
}

// readAhead reads on a goroutine of its own.
func readAhead(ctx context.Context, src Source, give func(*Block)) (err error) {
	format, depth := src.Format(), otherDepth
	if format.Live {
		depth = liveDepth
	}
	q := &queue{
		free: make(chan *Block, depth), full: make(chan *Block, depth),
		live: format.Live, mostFrames: int64(liveSeconds * format.RateHz),
	}
	go func() {
		defer close(q.full)
		defer closeSource(src)
		err = q.fill(ctx, src)
	}()
	for block := range q.full {
		if !q.live {
			block.Arrived = time.Now()
		}
		if ctx.Err() == nil {
			give(block)
		}
		q.frames.Add(-int64(block.Frames()))
		q.free <- block
	}
	return err
}

func closeSource(src Source) {
	if device, ok := src.(io.Closer); ok {
		_ = device.Close() // it was only read
	}
}

type queue struct {
	free, full chan *Block
	live       bool
	made       int
	// frames counts those that wait.
	frames     atomic.Int64
	mostFrames int64
}

// room returns a block to fill, or nil if a live source is too far ahead. Blocks
// are made only as needed, so that the few in use stay in the cache.
func (q *queue) room() *Block {
	switch noneFree := len(q.free) == 0; {
	case q.live && (q.frames.Load() >= q.mostFrames || noneFree && q.made == cap(q.free)):
		return nil
	case noneFree && q.made < cap(q.free):
		q.made++
		return new(Block)
	}
	return <-q.free
}

func (q *queue) fill(ctx context.Context, src Source) error {
	overflow, missed, link := new(Block), 0, Link{}
	for ctx.Err() == nil {
		block := cmp.Or(q.room(), overflow)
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
		q.frames.Add(int64(block.Frames()))
		q.full <- block
	}
	return ctx.Err()
}
