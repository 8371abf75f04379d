package monitor

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/internal/modelbundle"
	"edged/internal/testkit"
)

func TestBearingsSideBySideReadAsTheyDoInTurn(t *testing.T) {
	one := defaultBundle(t)
	bundles := []*modelbundle.Bundle{defaultBundle(t), defaultBundle(t)}
	var settings []Settings
	var inTurn, sideBySide []*Bearing
	for i, channels := range [][]int{{1}, {2}, {1, 2}} {
		s := slewingRig
		s.Bearing = acquire.Bearing{Name: fmt.Sprint("b", i), Channels: channels}
		settings = append(settings, s)
		inTurn = append(inTurn, NewBearing(Identity{}, s, one))
		sideBySide = append(sideBySide, NewBearing(Identity{}, s, bundles[i%len(bundles)]))
	}
	rig := simrig.New(simrig.Opts{Life: 30 * time.Minute, Snapshot: 4 * time.Second})
	modelled := false
	extractor := NewExtractor(rig.Format(), func(f *Features) error {
		want := AssessAll(inTurn, f)
		for i, got := range AssessAll(sideBySide, f) {
			if !reflect.DeepEqual(timeless(got.Reading), timeless(want[i].Reading)) {
				return fmt.Errorf("got %s\nwant %s", got.Reading.Summary(), want[i].Reading.Summary())
			}
			modelled = modelled || got.Reading.RULHIWSAN != nil && got.Reading.Fault != nil
		}
		return nil
	}, settings...)
	testkit.Check(t, acquire.Stream(t.Context(), rig, extractor.Add))
	if !modelled {
		t.Error("no reading had both the models' output and a fault")
	}
}
