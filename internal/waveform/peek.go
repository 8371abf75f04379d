package waveform

import "slices"

// Peek returns up to so many of the newest samples of a channel of the bearing at an index.
// They are the recorder's own, and hold only until it hears more.
func (r *Recorder) Peek(bearing, channel, frames int) [][]float32 {
	t := r.tracks[bearing]
	signal := t.ring.newest(frames)
	defer signal.release()
	return signal.pieces[slices.Index(t.channels, channel)]
}
