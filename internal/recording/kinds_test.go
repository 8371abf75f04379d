package recording

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"edged/dsp"
	"edged/internal/testkit"
)

const kindRows = 600

// axis returns one of several signals of about 0.1 g RMS.
func axis(n int) []float64 {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	all := make([]float64, kindRows)
	for i := range all {
		all[i] = 0.1 * random.NormFloat64()
	}
	return all
}

func mapped(values []float64, gain, offset float64) (all []float64) {
	for _, value := range values {
		all = append(all, gain*value+offset)
	}
	return all
}

// ticks returns the times of rows at 2 kHz, in a unit of so many seconds.
func ticks(seconds float64) (all []float64) {
	for row := range kindRows {
		all = append(all, float64(row)/2000/seconds)
	}
	return all
}

var placeholder = regexp.MustCompile(`<[^>]+>`)

// tableOf repeats a row below a header, with each <name> replaced by that row's value.
func tableOf(header, row string) string {
	x, y, z := axis(1), axis(2), mapped(axis(3), 1, 1)
	numbers := map[string][]float64{
		"t": ticks(1), "h": ticks(3600), "days": ticks(86400), "ms": ticks(1e-3), "index": ticks(1.0 / 2000),
		"x": x, "y": y, "z": z, "other": axis(4), "warm": mapped(axis(5), 1, 40), "rpm": mapped(axis(6), 1, 1500),
		"x µg": mapped(x, 1e6, 0), "x mg": mapped(x, 1e3, 0), "x SI": mapped(x, dsp.Gravity, 0),
		"y SI": mapped(y, dsp.Gravity, 0), "z SI": mapped(z, dsp.Gravity, 0), "z mm": mapped(z, 1e3*dsp.Gravity, 0),
	}
	return header + lines(kindRows, func(r int) string {
		texts := map[string]any{
			"norm": math.Sqrt(x[r]*x[r] + y[r]*y[r] + z[r]*z[r]), "pulse": float64(min(r%20/3, 1)) + x[r]/10,
			"rare": strings.Repeat("21.5", r%50/49), "rare cell": strings.Repeat(",21.5", r%50/49),
			"tag": "S" + fmt.Sprint(r%3), "id": r%3 + 1, "block": r / 300, "state": []string{"ok", "hot"}[r/300],
			"unix ms": 1_800_000_000_000 + r/2, "unix ns": 1_800_000_000_000_000_000 + int64(r)*500_000,
			"grouped": []string{"512", "-1.250", "12.007", "-3"}[r%4],
			"bunched": float64(r/4*8+r%4) / 4000,
		}
		return placeholder.ReplaceAllStringFunc(row, func(name string) string {
			name = strings.Trim(name, "<>")
			if values, ok := numbers[name]; ok {
				return fmt.Sprintf("%.9g", values[r])
			}
			return fmt.Sprint(texts[name])
		})
	})
}

const labVIEW = "LabVIEW Measurement\t\nWriter_Version\t2\n***End_of_Header***\t\n\t\nChannels\t2\t\t\n" +
	"Samples\t600\t600\t\nY_Unit_Label\tg\tm/s^2\t\nX0\t0.0E+0\t0.0E+0\t\nDelta_X\t0.000500\t0.000500\t\n" +
	"***End_of_Header***\t\t\t\nX_Value\tfront\trear\tComment\n"

func TestOnlyAccelerationsBecomeChannels(t *testing.T) {
	axes := [][]float64{axis(1), axis(2), mapped(axis(3), 1, 1)}
	for name, c := range map[string]struct{ header, row, names, logged string }{
		"micro g":             {"t (s),X (µg)\n", "<t>,<x µg>", "X (µg)", "in µg"},
		"hours":               {"Time (h),x\n", "<h>,<x>", "x", ""},
		"days in a unit row":  {"Time,x\nd,mg\n", "<days>,<x mg>", "x", ""},
		"time unit above":     {"Units,ms,mg\nTime,x\n", "<ms>,<x mg>", "x", ""},
		"h for horizontal":    {"t,acc_h,Accel (Y)\n", "<t>,<x>,<y>", "acc_h|Accel (Y)", ""},
		"Unix milliseconds":   {"timestamp,x\n", "<unix ms>,<x>", "x", ""},
		"Unix nanoseconds":    {"", "<unix ns>,<x>", "", ""},
		"temperature":         {"t,Temperatur,DE,FE\n", "<t>,<warm>,<x>,<y>", "DE|FE", "Temperatur"},
		"rising temperature":  {"fs = 2 kHz\nDE,temp\n", "<x>,<t>", "DE", "temp"},
		"gyroscope":           {"t,ax,ay,az,gx\n", "<t>,<x>,<y>,<z>,<other>", "ax|ay|az", "gx"},
		"magnetometer":        {"t,x (g),MagX (G)\n", "<t>,<x>,<other>", "x (g)", "MagX"},
		"magnitude":           {"t,a_g,b_g,c_g,Betrag_g\n", "<t>,<x>,<y>,<z>,<norm>", "a_g|b_g|c_g", "Betrag"},
		"tachometer":          {"t,CH1,CH2\n", "<t>,<x>,<pulse>", "CH1", "holds pulses"},
		"speed":               {"t,CH1,Speed\n", "<t>,<x>,<rpm>", "CH1", "1500 rpm"},
		"speed above":         {"Shaft speed: 25 Hz\nt,CH1\n", "<t>,<x>", "CH1", "1500 rpm"},
		"another unit":        {"t,CH1,CH2 (lux)\n", "<t>,<x>,<other>", "CH1", "in lux"},
		"empty cells":         {"t,A,B,C\n", "<t>,<rare>,<x>,<rare>", "B", "mostly empty"},
		"short rows":          {"t,A,B\n", "<t>,<x><rare cell>", "A", "mostly empty"},
		"dashes for units":    {"t,A,temp\n-,-,-\n", "<t>,<x>,<warm>", "A", ""},
		"full-width brackets": {"t,X（mg）\n", "<t>,<x mg>", "X（mg）", ""},
		"a state":             {"t,state,x\n", "<t>,<state>,<x>", "x", ""},
		"constant tags":       {";SampleRate, 2000,Hz\nTag1,A1,Tag2,A2\n", "left,<x>,right,<y>", "A1|A2", ""},
		"tags and spaces":     {"Sample interval (ms): 0.5\n", "X: <x> Y: <y>", "|", ""},
		"a word before":       {";Headers, time,Ax,Ay\n", "<t>,<x>,<y>", "Ax|Ay", ""},
		"any word before":     {"$FMT,time,Ax (mg),Ay (g)\n", "<t>,<x mg>,<y>", "Ax (mg)|Ay (g)", ""},
		"indented":            {"fs=2000\nx (mg)\n", "\t<x mg>", "x (mg)", ""},
		"increment":           {"X,CH1,Start,Increment,\nSequence,mg,-0.1,5e-04,\n", "<index>,<x mg>,", "CH1", ""},
		"increment, no time":  {"CH1,Start,Increment,\nmg,-0.1,5e-04\n", "<x mg>,", "CH1", ""},
		"LabVIEW":             {labVIEW, "<t>\t<x>\t<y SI>", "front|rear", ""},
		"LabVIEW, no time":    {labVIEW, "\t<x>\t<y SI>", "front|rear", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s, log := signalOf(t, "log.csv", tableOf(c.header, c.row), Opts{})
			var names []string
			for i, channel := range s.Channels {
				names = append(names, channel.Name)
				wantG(t, channel, axes[min(i, 2)], 1e-6)
			}
			if got := strings.Join(names, "|"); got != c.names || math.Abs(s.RateHz-2000) > 1e-6 {
				t.Errorf("channels %q at %g Hz", got, s.RateHz)
			}
			testkit.WantText(t, log, c.logged)
		})
	}
}

func TestATotalUnderTaggedRowsIsAFooter(t *testing.T) {
	s, log := signalOf(t, "log.csv", tableOf("", "left,<x>")+"Total,4.2\n", Opts{RateHz: 2000})
	wantG(t, s.Channels[0], axis(1), 1e-6)
	testkit.WantText(t, log, "line 601 on is taken for a footer")
}

func TestColumnsThatAreLeftOutKeepTheirNumbers(t *testing.T) {
	content := tableOf("t,gx,ax,Temp (°C)\n", "<t>,<y>,<x>,<warm>")
	s, _ := signalOf(t, "log.csv", content, Opts{})
	if len(s.Channels) != 1 || s.Channels[0].Number != 2 {
		t.Errorf("%d channels, from number %d", len(s.Channels), s.Channels[0].Number)
	}
	s, _ = signalOf(t, "log.csv", content, Opts{Channels: []int{1}})
	wantG(t, s.Channels[0], axis(2), 1e-6)
	testkit.WantError(t, readFile(t, "log.csv", content, Opts{Channels: []int{3}, Scale: 1}).err, "is in °C")
}

func TestWhatCannotBeToldIsAsked(t *testing.T) {
	for _, c := range []struct{ header, row, want string }{
		{"t,X (furlong)\n", "<t>,<x>", "furlong, a unit that edged does not know: give the g in one unit with --scale"},
		{"t,X km/s2\n", "<t>,<x>", "is in km/s2"},
		{"t,X\ns,qq\n", "<t>,<x>", "is in qq"},
		{"t,X\ns,0.1 g\n", "<t>,<x>", "is in 0.1 g"},
		{"Unit: nano\nt,X\n", "<t>,<x>", "is in nano"},
		{"Units,g,mg\nt,x,y,z\n", "<t>,<x>,<y>,<z>", "is in g or mg"},
		{"Time (weeks),x\n", "<t>,<x>", "--rate"},
		{"Sample rate: 51,200 Hz\nx\n", "<x>", "--rate"},
		{"Sample rate: 25.6\nx\n", "<x>", "--rate"},
		{"t,ax,ay,az\n", "<t>,<x SI>,<y SI>,<z SI>", "gravity in another unit than g: give --scale 0.10197 for m/s²"},
		{"", "<t>,<z mm>", "--scale 0.00010197 for mm/s²"},
		{"t,A,B\n", "<t>,<x>,<warm>", `column 3 ("B") has no unit, and a mean of 40`},
		{"t,pressure\n", "<t>,<x>", `holds no acceleration: column 2 ("pressure")`},
		{"", "<t>,<tag>,<x>", "column 2 tags the rows as those of 3 sensors"},
		{"", "<tag>,<x>", "column 1 tags the rows"},
		{"t,who,x\n", "<t>,<id>,<x>", `column 2 ("who") tags the rows`},
		{"t,sensor_id,x\n", "<t>,<block>,<x>", `column 2 ("sensor_id") tags the rows`},
		{"t;x (µg)\n", "<t>;<grouped>", "seems to have thousands separators"},
		{"fs=2000\nT,A,T,B\nleft,n/a,right,0.1\n", "left,<x>,right,<y>", `line 3: column 2 holds "n/a"`},
		{"t,x\n", "<bunched>,<x>", "give --ignore-time and --rate (on average it is 200"},
	} {
		testkit.WantError(t, readFile(t, "log.csv", tableOf(c.header, c.row), Opts{}).err, "log.csv", c.want)
	}
	level := tableOf("t,ax,ay,az\n", "<t>,<x SI>,<y SI>,<z SI>")
	testkit.WantError(t, readFile(t, "log.csv", level, Opts{Channels: []int{1}}).err, "gravity")
	s, _ := signalOf(t, "log.csv", level, Opts{Scale: 1 / dsp.Gravity})
	wantG(t, s.Channels[0], axis(1), 1e-6)

	rates := map[string]string{"1.csv": tableOf("fs=2000\nx\n", "<x>"), "2.csv": tableOf("fs=500\nx\n", "<x>")}
	testkit.WantError(t, readPath(t, folder(t, rates), Opts{}).err, "2.csv: its rate is 500 Hz")
}

func TestASignalThatGivesWayToOneValueIsAFault(t *testing.T) {
	// The second channel is so quiet that it stands still between a few steps.
	content := "t,x (g),y (g)\n" + lines(4000, func(r int) string {
		x := wave(r)
		if r >= 2600 {
			x = 0
		}
		return fmt.Sprint(float64(r)/2000, ",", x, ",", 0.004*float64(r/300%2))
	})
	o := readFile(t, "log.csv", content, Opts{Snapshot: time.Second})
	testkit.Check(t, o.err)
	var faults []string
	for _, b := range o.blocks {
		faults = append(faults, b.Checks[0].Fault, b.Checks[1].Fault)
	}
	if !slices.Equal(faults, []string{"", "", "is stuck at exactly 0 from 0.3 s to 1 s", ""}) {
		t.Errorf("faults %q", faults)
	}
	s, _ := signalOf(t, "log.csv", content, Opts{})
	testkit.WantText(t, s.Channels[0].Fault, "from 1.3 s to 2 s")
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for name, c := range map[string]struct{ content, want string }{
		"a.uff":    {"    -1\r\n    58\r\nPump\r\n" + timed(300, "%e %e", 1), "a Universal File (UFF), which edged"},
		"a.tdms":   {"TDSm\x0e\x00\x00\x00", "a TDMS file, which edged does not read: export the time signal as CSV"},
		"a.xlsx":   {"PK\x03\x04\x14\x00\xff[Content_Types].xml", "xlsx or ods workbook"},
		"a.csv.gz": {"\x1f\x8b\x08\x00", "gzip, which edged does not read: unpack it"},
		"new.mat":  {"MATLAB 7.3 MAT-file" + strings.Repeat(" ", 105) + "\x00\x02IM", "v7.3 (HDF5) file"},
		"old.mat":  {"\x00\x00\x00\x00\xe8\x03\x00\x00\x01\x00\x00\x00", "level 4 file, or a damaged one: load it"},
		"a.bin":    {strings.Repeat("\x01\xfe\x02\n", 200), "is not a WAV, a MAT file, or text"},
	} {
		testkit.WantError(t, readFile(t, name, c.content, Opts{}).err, name, c.want)
	}
}
