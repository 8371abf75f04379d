package report

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"edged/health"
	"edged/internal/monitor"
	"edged/internal/testkit"
)

func TestALongTrendKeepsItsEndAndItsExtremes(t *testing.T) {
	for _, count := range []int{3, mostColumns, mostColumns + 1, 630_720} {
		var trend trend
		spike, dip := point{float64(count / 2), 9}, point{float64(count/2 - 1), -9}
		for i := range count {
			switch x := float64(i); x {
			case spike.x:
				trend.add(spike)
			case dip.x:
				trend.add(dip)
			default:
				trend.add(point{x, math.Sin(x)})
			}
		}
		curve := trend.points()
		ordered := slices.IsSortedFunc(curve, func(a, b point) int { return int(a.x - b.x) })
		sized := len(curve) >= min(count, mostColumns/2) && len(curve) <= 2*mostColumns+1
		ended := curve[len(curve)-1].x == float64(count-1)
		whole := ended && slices.Contains(curve, spike) && slices.Contains(curve, dip)
		if !ordered || !sized || !whole {
			t.Errorf("%d readings gave %d points: ordered %t, whole %t", count, len(curve), ordered, whole)
		}
	}
}

func TestOneKnockInTenMinutesShowsInEveryChart(t *testing.T) {
	const rateHz, knockAt, bias = 2000, 412.3, 1
	g := slices.Repeat([]float32{bias}, 600*rateHz)
	g[knockAt*rateHz] = bias + 5
	w := newWaveform(g, rateHz)
	isKnock := func(p point) bool { return p.x == knockAt && math.Abs(p.y-5) < 1e-3 }

	whole := w.trace(0, len(g))
	if len(whole) > 2*waveformStretches || !slices.ContainsFunc(whole, isKnock) {
		t.Errorf("the waveform has %d points, or lacks it", len(whole))
	}
	if near := w.closeUp(whole, 0.1); len(near) != 200 || !slices.ContainsFunc(near, isKnock) {
		t.Errorf("the close-up is %v", near)
	}
	columns := w.spectrogram()
	at := slices.IndexFunc(columns, func(c column) bool { return c.Levels[mostBands/2] > 0 })
	if len(columns) != mostColumns || columns[at-1].End > knockAt || columns[at].End < knockAt {
		t.Errorf("of %d columns, it is in the one that ends at %g s", len(columns), columns[at].End)
	}
}

func TestAThinnedSpectrumKeepsALineAtItsFrequency(t *testing.T) {
	values := make([]float64, 1<<16)
	values[50_000] = 1
	if curve := spectrumPoints(values, 0.5); len(curve) > 6000 || !slices.Contains(curve, point{25_000.5, 1}) {
		t.Errorf("%d points, or none is the line", len(curve))
	}
}

func TestManyStopsNeitherGrowAReportNorHideAnAlarm(t *testing.T) {
	const readings, alarmAt = 20_000, 12_345
	var lives Lives
	spectra := &monitor.Spectra{Channels: []monitor.ChannelSpectra{
		{Number: 1, BinHz: 1, PSD: slices.Repeat([]float64{1e-6}, mostBands)},
	}}
	for i := range readings {
		out := &monitor.Outcome{Spectra: spectra, Events: []monitor.Event{{Changed: monitor.ConditionChanged}}}
		out.Reading.RunningHours, out.Reading.HI = float64(i), new(float64(i%7)/7)
		out.Reading.ConditionCode = int([]health.Condition{health.Running, health.Stopped}[i%2])
		if i == alarmAt {
			out.Events = append(out.Events, monitor.Event{Changed: monitor.StageChanged, Reason: "the one alarm"})
		}
		lives.Add(out)
	}
	var text strings.Builder
	testkit.Check(t, lives.Write(&text, Source{Notes: new(Notes)}))
	hasAlarm := strings.Contains(text.String(), "the one alarm")
	if text.Len() > 300_000 || !hasAlarm || !strings.Contains(text.String(), `"events_left_out":19950`) {
		t.Errorf("%d bytes; the alarm is there: %t", text.Len(), hasAlarm)
	}
}

func TestWhatIsNotFiniteIsLeftOutOfACurve(t *testing.T) {
	text, err := json.Marshal(points{{0, math.NaN()}, {1, 0.123456}, {2, math.Inf(1)}})
	if err != nil || string(text) != "[[1,0.1235]]" {
		t.Errorf("%s, %v", text, err)
	}
}
