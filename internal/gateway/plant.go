package gateway

// resumeView shows the stored stages before there is a reading, so that an alarm outlasts a restart.
func (g *Gateway) resumeView() {
	if g.opts.View == nil {
		return
	}
	for _, b := range g.bearings {
		g.opts.View.Resume(b.Settings.Name, g.store.Stream(), &b.State)
	}
}

// Reply publishes the answer to one of Opts.Commands. It never blocks.
func (g *Gateway) Reply(payload []byte) { g.publisher.Reply(payload) }
