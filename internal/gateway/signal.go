package gateway

import "slices"

// Signal returns one channel's samples of the newest snapshot in g, in pieces, or nil if
// no waveforms are kept. Only Opts.Stored may call it, and must not keep them.
func (g *Gateway) Signal(bearing string, channel int) [][]float32 {
	if g.recorder == nil {
		return nil
	}
	return g.recorder.Peek(slices.Index(g.names(), bearing), channel, g.narrator.format.SnapshotFrames)
}
