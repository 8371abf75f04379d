package waveform

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAnExcerptHoldsTheNewestFramesWhateverComesAfter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := newRing([]int{1}, rapid.IntRange(1, 3*chunkFrames).Draw(t, "size"))
		all, missed := []float32{0}, []bool{false}
		add := func() {
			for _, count := range rapid.SliceOfN(rapid.IntRange(0, 2*chunkFrames), 0, 8).Draw(t, "blocks") {
				kind := rapid.SampledFrom([]string{"measured", "bridged", "gap"}).Draw(t, "kind")
				samples := [][]float64{nil, nil}
				for range count {
					next := float32(len(all))
					if kind == "gap" {
						next = all[len(all)-1]
					}
					samples[1] = append(samples[1], float64(next))
					all = append(all, next)
					missed = append(missed, kind != "measured")
				}
				if kind == "gap" {
					samples = nil
				}
				r.add(samples, count, kind == "measured")
			}
		}
		add()
		wanted := rapid.IntRange(0, 4*chunkFrames).Draw(t, "wanted")
		e, from := r.newest(wanted), len(all)-min(wanted, len(all)-1, r.most)
		want, wantMissed := all[from:], missed[from:]
		add()
		gotMissed := make([]bool, e.frames)
		for _, g := range e.gaps {
			copy(gotMissed[g[0]:], slices.Repeat([]bool{true}, g[1]))
		}
		if !slices.Equal(slices.Concat(e.pieces[0]...), want) || !slices.Equal(gotMissed, wantMissed) {
			t.Fatalf("%d frames with the gaps %v differ from the %d that came", e.frames, e.gaps, len(want))
		}
		e.release()
		if slices.ContainsFunc(r.chunks, func(c *chunk) bool { return c.readers.Load() != 0 }) {
			t.Fatal("a chunk is still held")
		}
	})
}
