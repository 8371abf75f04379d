package recording

import (
	"errors"
	"fmt"
	"time"

	"edged/acquire"
)

// maxG is beyond any accelerometer, and keeps squared sums finite.
const maxG = 1e6

func isAcceleration(g float64) bool { return -maxG <= g && g <= maxG }

// scaleToG converts values in place, up to the first that is no acceleration, and returns their count.
func scaleToG(values []float64, gPerUnit float64) int {
	for i, value := range values {
		if !isAcceleration(value * gPerUnit) {
			return i
		}
		values[i] = value * gPerUnit
	}
	return len(values)
}

// form is what a recording's first file shows of them all.
type form interface {
	// markTacho comes first, if at all. It returns the channel that is read as pulses, or 0.
	markTacho(channel int) int
	describe() contents
	// choose picks channels, counted from 1. A scale above 0 is the g in one unit.
	choose(channels []int, scale float64) (choice, error)
	newDecoder(warn warner) decoder
}

// contents is what a file offers.
type contents struct {
	// names has an entry for each channel that can be chosen.
	names []string
	// usual are the channels that hold vibration, counted from 1. leftOut says why other columns do not.
	usual   []int
	leftOut []string
}

// choice is what a file says of the chosen channels. Zero values are unknown.
type choice struct {
	rateHz, rpm float64
	// values tells how they become g, for the log.
	values string
	// assumesG is true if a channel has neither a unit nor a scale.
	assumesG bool
}

// warner reports what is left out or assumed, and does not end the reading.
type warner func(format string, args ...any)

func silent(string, ...any) {}

// decoder reads files of one form, one after the other.
type decoder interface {
	open(path string) error
	// read appends g to b until it holds this many frames. It stops short with
	// io.EOF, or with a *gap, after which it can go on.
	read(b *acquire.Block, frames int) error
	// expectedFrames is the file's length, or for a table an estimate of it.
	expectedFrames() int64
	// start is the date and time of the file's first frame once it is read, or zero.
	start() time.Time
	// where names the file, and the place in it that was read last.
	where() string
	close()
}

// gap is a jump in a time column.
type gap struct {
	where  string
	frames int
}

func (g *gap) Error() string {
	return fmt.Sprintf("%s: the time jumps over %d samples", g.where, g.frames)
}

// asGap returns nil for any other error.
func asGap(err error) *gap {
	g, _ := errors.AsType[*gap](err)
	return g
}
