package acquire

import (
	"context"
	"errors"
	"io"
	"runtime"
	"testing"
)

// counter gives blocks of one frame that hold their own number.
type counter struct {
	live        bool
	rateHz      float64
	next, total int
	end         error
	reached     func(n int)
}

func (c *counter) Format() Format { return Format{Live: c.live, RateHz: c.rateHz} }
func (c *counter) Skip(int64)     {}

func (c *counter) Read(_ context.Context, b *Block) error {
	if c.reached != nil {
		c.reached(c.next)
	}
	if c.next == c.total {
		return c.end
	}
	b.Reset(1, 1)
	b.Samples[0][0] = float64(c.next)
	c.next++
	return nil
}

func TestBlocksBeforeAFailureAreDelivered(t *testing.T) { onOneCoreAndTwo(t, deliverUntilFailure) }

func onOneCoreAndTwo(t *testing.T, test func(*testing.T)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	t.Run("one core", test)
	runtime.GOMAXPROCS(2)
	t.Run("two cores", test)
}

func deliverUntilFailure(t *testing.T) {
	broken, taken := errors.New("broken"), 0
	err := Stream(t.Context(), &counter{total: 100, end: broken}, func(b *Block) error {
		if b.Samples[0][0] != float64(taken) || b.Missed != 0 || b.Arrived.IsZero() {
			t.Errorf("block %d is %+v", taken, b)
		}
		taken++
		return nil
	})
	if !errors.Is(err, broken) || taken != 100 {
		t.Errorf("took %d blocks and ended with %v", taken, err)
	}
}

func TestAFailingConsumerStopsTheSource(t *testing.T) { onOneCoreAndTwo(t, failToTake) }

func failToTake(t *testing.T) {
	full := errors.New("full")
	if err := Stream(t.Context(), &counter{total: -1}, func(*Block) error { return full }); !errors.Is(err, full) {
		t.Errorf("ended with %v", err)
	}
}

func TestALiveSourceNeverWaitsAndCountsWhatWasLost(t *testing.T) {
	t.Run("for its seconds", func(t *testing.T) { stall(t, 10, 10*liveSeconds) })
	t.Run("for its blocks", func(t *testing.T) { stall(t, 2000, liveDepth) })
}

func stall(t *testing.T, rateHz float64, kept int) {
	stallUntil := 3 * kept
	stalled, drained := make(chan struct{}), make(chan struct{})
	src := &counter{live: true, rateHz: rateHz, total: stallUntil + 5, end: io.EOF, reached: func(n int) {
		if n == stallUntil {
			close(stalled)
			<-drained
		}
	}}
	position, missed := 0, 0
	err := Stream(t.Context(), src, func(b *Block) error {
		<-stalled
		position, missed = position+b.Missed, missed+b.Missed
		if b.Samples[0][0] != float64(position) {
			t.Errorf("frame %g arrived at position %d", b.Samples[0][0], position)
		}
		position++
		if position == kept {
			close(drained)
		}
		return nil
	})
	if err != nil || position != src.total || missed < stallUntil-kept || missed > stallUntil-kept+1 {
		t.Errorf("ended at %d with %d missed: %v", position, missed, err)
	}
}
