package recording

import (
	"fmt"
	"log/slog"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"edged/acquire"
	"edged/internal/testkit"
)

// wave is a vibration that tells its row.
func wave(row int) float64 { return math.Round(1000*math.Sin(float64(row)*2.1)) / 1000 }

func waves(rows int) (all []float64) {
	for row := range rows {
		all = append(all, wave(row))
	}
	return all
}

// lines joins what line returns for each row, leaving out the empty ones.
func lines(rows int, line func(row int) string) string {
	var text strings.Builder
	for row := range rows {
		if l := line(row); l != "" {
			text.WriteString(l + "\n")
		}
	}
	return text.String()
}

// timed has rows at 2 kHz: the time in the format's unit, and the wave.
func timed(rows int, format string, perSecond float64) string {
	return lines(rows, func(row int) string { return fmt.Sprintf(format, float64(row)/2000*perSecond, wave(row)) })
}

// lateEvening puts midnight into each test's rows.
var lateEvening = time.Date(2027, 1, 31, 23, 59, 59, 0, time.UTC)

func dated(rows int, start time.Time, layout, separator string) string {
	return lines(rows, func(row int) string {
		return start.Add(time.Duration(row)*time.Second/2000).Format(layout) + separator + fmt.Sprint(wave(row))
	})
}

// outcome is all that reading a recording gave.
type outcome struct {
	*Recording
	blocks []acquire.Block
	log    string
	err    error
}

func readPath(t testing.TB, path string, opts Opts) (o outcome) {
	var log strings.Builder
	opts.Log = slog.New(slog.NewTextHandler(&log, nil))
	o.Recording, o.blocks, o.err = readAll(t, path, opts)
	o.log = log.String()
	return o
}

func readFile(t testing.TB, name, content string, opts Opts) outcome {
	path := filepath.Join(t.TempDir(), name)
	testkit.WriteFile(t, path, content)
	return readPath(t, path, opts)
}

func (o outcome) firstChannel() (all []float64) {
	for _, b := range o.blocks {
		all = append(all, b.Samples[0]...)
	}
	return all
}

func TestInstrumentsTablesGiveTheSameSignal(t *testing.T) {
	const rows = 6500
	scaled := func(format string, perG float64) string {
		return lines(rows, func(row int) string { return fmt.Sprintf(format, float64(row)/2000, wave(row)*perG) })
	}
	seconds, commas := timed(rows, "%g,%g", 1), strings.NewReplacer(",", ";", ".", ",")
	beside := []string{"Record Length,6.5e+03,", "Sample Interval,5e-04,", "Source,CH1,", "Vertical Units,V,"}
	for name, c := range map[string]struct {
		content string
		opts    Opts
	}{
		"no header":    {seconds, Opts{}},
		"milliseconds": {"Time (ms),X (g)\n" + timed(rows, "%g,%g", 1e3), Opts{}},
		"microseconds": {"time_us\tacc\n" + timed(rows, "%.0f\t%g", 1e6), Opts{}},
		"Latin-1 units": {"t [\xb5s],a [m/s\xb2]\n" + lines(rows, func(r int) string {
			return fmt.Sprint(500*r, ",", wave(r)*9.80665)
		}), Opts{}},
		"units row": {"Time;Channel A\n(ms);(g)\n\n" + commas.Replace(timed(rows, "%g,%g,", 1e3)),
			Opts{}},
		"spaces":    {"# Time (ms)  X (g)\n" + timed(rows, "%9.1f %9.3f", 1e3), Opts{}},
		"time last": {"x,time\n" + timed(rows, "%[2]g,%[1]g", 1), Opts{}},
		"index and time": {",t,x\n" + lines(rows, func(r int) string {
			return fmt.Sprint(r, ",", float64(r)/2000, ",", wave(r))
		}), Opts{}},
		"index alone":         {timed(rows, "%.0f,%g", 2000), Opts{RateHz: 2000}},
		"time without a unit": {"timestamp,x\n" + timed(rows, "%g,%g", 1e3), Opts{RateHz: 2000}},
		"Unix time": {lines(rows, func(r int) string {
			return fmt.Sprintf("%.7f,%g", 1.8e9+float64(r)/2000, wave(r))
		}), Opts{}},
		"rounded times":        {timed(rows, "%.3f,%g", 1), Opts{}},
		"few figures":          {timed(rows, "%.3e,%g", 1), Opts{}},
		"m/s2":                 {"t,a (m/s^2)\n" + scaled("%g,%g", 9.80665), Opts{}},
		"whole mg":             {"t,acc_mg\n" + scaled("%g,%.0f", 1000), Opts{}},
		"counts":               {scaled("%g,%.0f", 1000), Opts{Scale: 0.001}},
		"unit in the preamble": {"Unit: m/s2\nt,a\n" + scaled("%g,%g", 9.80665), Opts{}},
		"text column":          {"t,state,x\n" + timed(rows, "%g,ok,%g", 1), Opts{}},
		"month's name":         {dated(rows, lateEvening, "2 Jan 2006 15:04:05.0000", "\t"), Opts{}},
		"one column of decimal commas": {"Pump at 1500 rpm\n" + strings.ReplaceAll(timed(rows, "%.3[2]f", 1), ".", ","),
			Opts{RateHz: 2000}},
		"a rate for a title": {"2.0kHz\n" + timed(rows, "%[2]g", 1), Opts{RateHz: 2000}},
		"a date for a title": {"31.01.2027\n" + timed(rows, "%[2]g", 1), Opts{RateHz: 2000}},
		"numbered columns":   {"0,1\n" + seconds, Opts{}},
		"settings set apart": {"Rate,2000,2000\nGain,1,1\n\n" + timed(rows, "0,%g,%g", 1),
			Opts{Channels: []int{2}}},
		"microseconds beside a clock": {
			"Time,us,x\n" + lines(rows, func(r int) string {
				return fmt.Sprintf("10:00:%02d,%d,%g", r/2000, r%2000*500, wave(r))
			}), Opts{},
		},
		"other columns":     {"t,x,Temp (°C),state\n" + timed(rows, "%g,%g,21.5,ok", 1), Opts{Channels: []int{1}}},
		"footer":            {seconds + "\n-----\nMean,0.001\nEnd of data\n", Opts{}},
		"ISO dates":         {dated(rows, lateEvening, "2006-01-02T15:04:05.000000Z07:00", ","), Opts{}},
		"trimmed fractions": {dated(rows, lateEvening, "2006-01-02 15:04:05.999999", ","), Opts{}},
		"local dates":       {"Datum;Zeit;a\n" + dated(rows, lateEvening, "02.01.2006;15:04:05,000", ";"), Opts{}},
		"US dates":          {dated(rows, lateEvening.AddDate(0, 0, 3), "1/2/2006 3:04:05.0000 PM", ","), Opts{}},
		"clock":             {dated(rows, lateEvening, "15:04:05.0000", ","), Opts{}},
		"whole seconds":     {dated(rows, lateEvening.Add(time.Second/3), "15:04:05", ","), Opts{}},
		"uneven stamps": {lines(rows, func(r int) string {
			return fmt.Sprint(float64(r)+wave(r), ",", wave(r))
		}), Opts{IgnoreTime: true, RateHz: 2000}},
		"oscilloscope": {
			"Model,X1\n2027-01-31 10:00:00\nProbe,10\n1000\nVertical Units,V\n\nTIME,CH1\n" +
				lines(rows, func(r int) string { return fmt.Sprintf("%+.6E,%+.4E", float64(r-3000)/2000, wave(r)/10) }),
			Opts{Scale: 10},
		},
		"settings beside the rows": {
			lines(rows, func(r int) string {
				return fmt.Sprint(append(beside[min(r, 4):], ",,")[0], ",", float64(r)/2000, ",", wave(r), ",")
			}),
			Opts{Scale: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := readFile(t, "scope.csv", c.content, c.opts)
			testkit.Check(t, o.err)
			f := o.Format()
			if f.RateHz != 2000 || len(f.Channels) != 1 || len(o.blocks) != 1 ||
				!floats.EqualApprox(o.firstChannel(), waves(rows), 1e-12) {
				t.Errorf("%d blocks of %+v", len(o.blocks), f)
			}
		})
	}
}

func TestDoubtfulTablesAreRefused(t *testing.T) {
	seconds := timed(3000, "%g,%g", 1)
	with := func(row int, line string) string {
		all := strings.SplitAfter(seconds, "\n")
		all[row] = line + "\n"
		return strings.Join(all, "")
	}
	slower := lines(3000, func(r int) string {
		return fmt.Sprint(1+float64(r)/2000+float64(max(r-2500, 0))/20000, ",", wave(r))
	})
	for want, content := range map[string]string{
		`column 2 ("CH1") is in V: give the g in one unit with --scale`: "X,CH1\nsecond,Volt\n" + seconds,
		`column 2 ("x") is in mV`:                  "Units,s,mV\nt,x\n" + seconds,
		`("Voltage_0") is in V`:                    "t,Voltage_0\n" + seconds,
		"is in furlong/s2":                         "t,x (furlong/s2)\n" + seconds,
		"is in mm/s, which is not an acceleration": "t,v [mm/s]\n" + seconds,
		"column 2 holds only whole numbers":        timed(3000, "%g,%.0f", 1),
		"give its sample rate with --rate":         "Time,x\n" + timed(3000, "%g,%g", 1000),
		"no time column in a known unit": lines(3000, func(r int) string {
			return fmt.Sprintf("%.12f,%g", 46000+float64(r)/100/86400, wave(r))
		}),
		"time in column 1 does not rise":            timed(3000, "%g,%g", -1),
		"gives a rate of 2e+09 Hz":                  timed(3000, "%g,%g", 1e-6),
		"line 1001: the time in column 1 repeats":   with(1000, "0.4995,0.1"),
		"line 1001: the time in column 1 goes back": with(1000, "0.1,0.1"),
		"the time in column 1 changes its pace":     slower,
		"does not rise often enough":                dated(1000, lateEvening, "15:04:05", ","),
		"could be either way round": dated(1000, lateEvening.AddDate(0, 0, 2),
			"02/01/2006 15:04:05.0000", ",") + "05/02/2027 10:00:00.0000,0.1\n",
		`line 1001: column 2 holds "NaN"`:          with(1000, "0.5,NaN"),
		`line 1001: column 1 holds "NaN"`:          with(1000, "NaN,0.1"),
		`line 1001: column 1 holds "Time"`:         with(1000, "Time,x"),
		`line 3: column 1 holds "overload"`:        with(2, "overload"),
		`line 1: column 2 holds "n/a"`:             with(0, "0,n/a"),
		`line 1: column 1 holds "n/a"`:             with(0, "n/a,0.1"),
		`line 2: column 1 holds "#VALUE!"`:         "t,x (m/s2)\n" + with(0, "#VALUE!,#VALUE!"),
		"line 1001: 3 columns where 2":             with(1000, "0.5,0.1,0.2"),
		"line 3001: only 1 of 2 columns":           seconds + "1.",
		"none holds vibration":                     lines(3000, func(r int) string { return fmt.Sprint(r) }),
		"no row of numbers in the first 100 lines": strings.Repeat("notes\n", 101) + seconds,
	} {
		testkit.WantError(t, readFile(t, "scope.csv", content, Opts{}).err, "scope.csv", want)
	}
	testkit.WantError(t, readFile(t, "scope.csv", "x (m/s2)\n0.01x2\n"+timed(3000, "%[2]g", 1), Opts{RateHz: 2000}).err,
		`line 2: column 1 holds "0.01x2"`)
	testkit.WantText(t, readFile(t, "scope.csv", seconds+"1.5,4.2", Opts{}).log, "line 3001: it has no line end")
	mixed := folder(t, map[string]string{"1.csv": "t,x (g)\n" + seconds, "2.csv": "t,x (m/s2)\n" + seconds})
	testkit.WantError(t, readPath(t, mixed, Opts{}).err, "2.csv: column 2 is in m/s², but in g")
}

func TestRoundedTimesGiveTheRateAndNoGaps(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		rateHz := rapid.SampledFrom([]float64{100, 800, 1000, 1024, 1600, 2000, 3200, 12800, 25600, 44100}).Draw(r,
			"rate")
		format := rapid.SampledFrom([]string{"%g", "%.3f", "%.4f", "%.6f", "%.9f", "%.5e", "%.6g"}).Draw(r, "format")
		start := rapid.IntRange(-2000, 2000).Draw(r, "start")
		content := lines(2000, func(row int) string {
			return fmt.Sprintf(format+",%g", float64(start+row)/rateHz, wave(row))
		})
		o := readFile(t, "log.csv", content, Opts{})
		if o.err != nil || len(o.blocks) != 1 || o.blocks[0].Frames() != 2000 ||
			math.Abs(o.Format().RateHz/rateHz-1) > 0.002 {
			r.Fatalf("%v\n%s", o.err, o.log)
		}
	})
}

func BenchmarkReadLongTable(b *testing.B) {
	const rows = 1_000_000
	for name, content := range map[string]string{
		"seconds":        timed(rows, "%.6e,%.4f", 1),
		"decimal commas": strings.ReplaceAll(timed(rows, "%.4f;%.4f", 1), ".", ","),
		"dates":          dated(rows, lateEvening, "2006-01-02 15:04:05.000000", ","),
	} {
		b.Run(name, func(b *testing.B) { benchmarkFile(b, "long.csv", content) })
	}
}

func benchmarkFile(b *testing.B, name, content string) {
	path := filepath.Join(b.TempDir(), name)
	testkit.WriteFile(b, path, content)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		r, err := Open(path, Opts{})
		testkit.Check(b, err)
		testkit.Check(b, acquire.Stream(b.Context(), r, func(*acquire.Block) error { return nil }))
	}
}

func TestAColumnWithoutAUnitIsAskedAbout(t *testing.T) {
	for _, c := range []struct {
		header string
		opts   Opts
		asked  bool
	}{{"t,x\n", Opts{}, true}, {"t,x\n", Opts{Scale: 1}, false}, {"t,x (g)\n", Opts{}, false}} {
		o := readFile(t, "a.csv", c.header+timed(2000, "%g,%g", 1), c.opts)
		testkit.Check(t, o.err)
		if asked := strings.Contains(o.log, `level=WARN msg="The file names no unit`); asked != c.asked {
			t.Errorf("%q with %+v logs %s", c.header, c.opts, o.log)
		}
	}
}
