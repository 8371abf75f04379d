package infer

// Warm runs the models on whatever they last had. After a snapshot's worth of samples they have
// left the processor's caches, and a cold run takes several times as long.
func (b *Bundle) Warm() {
	for _, s := range []*session{&b.hiwsan, &b.ash} {
		if s.ort != nil {
			_ = s.ort.Run() // the run that counts meets the same error
		}
	}
}
