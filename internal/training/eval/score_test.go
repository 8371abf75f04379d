package eval

import (
	"math"
	"strings"
	"testing"

	"edged/infer/modelinput"
	"edged/internal/monitor"
	"edged/internal/testkit"
	"edged/internal/training/life"
)

func TestBaselines(t *testing.T) {
	lives := []life.Info{{Hours: 1}, {Hours: 4, OnsetHours: new(2.0)}, {Hours: 8, OnsetHours: new(4.0)}}
	for hours, want := range map[float64][2]float64{0.5: {0.875, 0.8125}, 2: {0.625, 0.5}, 9: {0, 0}} {
		if got := [2]float64{leftByAge(hours, lives), leftSinceOnset(hours, lives)}; got != want {
			t.Errorf("at %g h: got %v, want %v", hours, got, want)
		}
	}
}

// halves scores a life of 100 hours whose forecasts are null for 10, and then one half.
func halves(onset float64) Score {
	l := &life.Life{Info: life.Info{Name: "<b>", Hours: 100, OnsetHours: &onset, Failed: true}}
	forecasts := make([]monitor.Forecast, 100)
	for i := range forecasts {
		l.Points = append(l.Points, life.Point{Hours: float64(i + 1), RMS: 1, Observation: &modelinput.Observation{}})
		if i >= 10 {
			forecasts[i] = monitor.Forecast{RULHIWSAN: new(float32(0.5)), RULASH: new(float32(1))}
		}
		if float64(i+1) >= onset {
			forecasts[i].RULASH = new(float32(0.5))
		}
	}
	return Judge(l, forecasts, nil)
}

func TestANullCountsAsOneAndALateOnsetBuysNothing(t *testing.T) {
	timely, late := halves(96), halves(99)
	// The first ten are off by 0.01 to 0.1, and the rest by 0.39 down to 0 and up to 0.5.
	want := (0.55 + 7.8 + 12.75) / 100
	if math.Abs(timely.HIWSAN.MAE-want) > 1e-9 || math.Abs(timely.HIWSAN.Constant.MAE-0.25) > 1e-9 {
		t.Errorf("%+v, want an MAE of %g", timely.HIWSAN, want)
	}
	// Its labels are 1, 0.75, 0.5, 0.25 and 0.
	if a := timely.ASH; a.Missed || math.Abs(a.AfterOnset-0.125)+math.Abs(a.MSE-0.00625) > 1e-9 || !late.ASH.Missed {
		t.Errorf("%+v and %+v", a, late.ASH)
	}
	seen := halves(50)
	seen.Seen = "labelled"
	var text strings.Builder
	tabulate("", "", []Score{timely, late, seen}, ashColumns[3:4]).Print(&text)
	testkit.WantText(t, strings.Join(strings.Fields(text.String()), " "),
		"<b> [TRAINED ON] 0.0867 mean of the unseen 0.1250")
}

func TestANameStaysTextInTheReport(t *testing.T) {
	dir := t.TempDir()
	testkit.Check(t, (&Report{Lives: []Score{halves(50)}}).Write(dir))
	page := testkit.ReadFile(t, dir+"/report.html")
	if strings.Contains(page, "<b>") || !strings.Contains(page, "&lt;b&gt;") {
		t.Error("the name is not escaped")
	}
}
