package gateway

import (
	"testing"

	"edged/internal/monitor"
	"edged/internal/testkit"
)

func TestTheStatusShowsAResetBeforeTheNextReading(t *testing.T) {
	g := openLive(t, &liveNoise{total: liveSnapshotBlocks, await: func(int) {}}, func(monitor.Reading) {})
	testkit.Check(t, g.Run(t.Context()))
	_, err := g.Apply(t.Context(), monitor.Action{Kind: monitor.Failed, Who: "test", Hours: 100})
	testkit.Check(t, err)
	status, err := g.Status()
	testkit.Check(t, err)
	if r := status.Bearings[0].Latest; r.Seq != 1 || r.Life != 2 || r.RunningHours != 100 || r.RMSG != nil {
		t.Errorf("the status has %+v", r)
	}
}
