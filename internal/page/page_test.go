package page

import (
	"errors"
	"math"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
)

func TestAFullGateRefusesAndOpensAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, idle := make(gate, 1), func() error { return nil }
		refused, _ := errors.AsType[refusal](g.pass(func() error { return g.pass(idle) }))
		if err := g.pass(idle); refused.code != http.StatusServiceUnavailable || err != nil {
			t.Errorf("%v, and then %v", refused, err)
		}
	})
}

func TestACloseUpHoldsTheLargestValueWhereverThatIs(t *testing.T) {
	const frames, bias, knock = 3 * closeUpFrames, 1, -5
	places := map[int]int{0: 0, closeUpFrames + 7: closeUpFrames / 2, frames - 1: closeUpFrames - 1}
	for at, want := range places {
		signal := slices.Repeat([]float32{bias}, frames)
		signal[at] += knock
		c := newCloseUp(slices.Collect(slices.Chunk(signal, 1000)))
		if len(c.Steps) != closeUpFrames || math.Abs(float64(c.Steps[want])*c.StepG-knock) > 0.001 {
			t.Errorf("a knock at %d: %d samples, with %d at %d", at, len(c.Steps), c.Steps[want], want)
		}
	}
	if newCloseUp(nil) != nil || newCloseUp([][]float32{{bias, bias}}) != nil {
		t.Error("no signal has a close-up")
	}
}
