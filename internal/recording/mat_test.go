package recording

import (
	"encoding/binary"
	"os"
	"slices"
	"testing"

	"edged/dsp"
	"edged/internal/recording/matfile"
	mat "edged/internal/recording/mattest"
	"edged/internal/testkit"
)

var matFiles = []mat.File{{}, {Compressed: true}, {BigEndian: true}, {BigEndian: true, Compressed: true}}

func columnsOf(columns ...[]float64) mat.Matrix {
	return mat.Matrix{Rows: kindRows, Columns: len(columns), Values: slices.Concat(columns...)}
}

func TestMATLayouts(t *testing.T) {
	x, y, other := axis(1), axis(2), axis(4)
	var interleaved, pulses []float64
	for i := range x {
		interleaved = append(interleaved, x[i], y[i])
		pulses = append(pulses, float64(i/7%2)+other[i]/10)
	}
	named := func(name string, data []float64) mat.Struct { return mat.Of("Name", name, "Data", data, "Unit", "") }
	for name, c := range map[string]struct {
		variables mat.Struct
		channels  int
		rpm       float64
	}{
		"vectors": {mat.Of("X097_DE_time", x, "X097_FE_time", y, "X097RPM", []uint16{1797}, "Fs", 2000.0), 2, 1797},
		"struct":  {mat.Of("bearing", mat.Of("sr", 2000.0, "gs", x, "load", "270", "rate", 25.0)), 1, 1500},
		"encoder": {mat.Of("Channel_1", x, "Channel_2", pulses, "rate", 2000.0), 1, 0},
		"columns": {mat.Of("data_g", columnsOf(ticks(1), x, y), "speed", 25.0), 2, 0},
		"rows":    {mat.Of("acc", mat.Matrix{Rows: 2, Columns: kindRows, Values: interleaved}, "dt", 5e-4), 2, 0},
		"time":    {mat.Of("t_ms", ticks(1e-3), "signal", x, "temperature", other), 1, 0},
		"lists": {mat.Of(
			"data", columnsOf(x, other, mapped(y, dsp.Gravity, 0)), "names", mat.Cell{"front", "strain", "rear"},
			"units", mat.Cell{"g", "µε", "m/s²"}, "meta", mat.Of("sample_rate_khz", 2.0, "speed_rpm", 90.0),
		), 2, 90},
		"a struct for each sensor": {mat.Of(
			"pressure", mat.Of("data", other, "unit", "psi", "fs", 100.0),
			"housing", mat.Of("data", mapped(x, 1000, 0), "unit", "mg", "fs", 2000.0),
		), 1, 0},
		"struct arrays": {mat.Of("run", mat.Of(
			"X", []mat.Struct{named("", ticks(0.25)[:150]), named("", ticks(1))},
			"Y", []mat.Struct{
				named("phase_current_1", other), named("speed", mapped(other[:150], 1e-3, 900)),
				named("vibration_1", x),
			},
		)), 1, 900},
	} {
		t.Run(name, func(t *testing.T) {
			for _, file := range matFiles {
				s, _ := signalOf(t, "a.mat", file.Encode(c.variables), Opts{})
				if len(s.Channels) != c.channels || s.RateHz != 2000 || int(s.Mechanics.RPM+0.5) != int(c.rpm) {
					t.Fatalf("%+v: %d channels at %g Hz and %g rpm", file, len(s.Channels), s.RateHz, s.Mechanics.RPM)
				}
				for i, channel := range s.Channels {
					wantG(t, channel, [][]float64{x, y}[i], 1e-6)
				}
			}
		})
	}
}

func converted[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32](from []float64) (to []T) {
	for _, value := range from {
		to = append(to, T(value))
	}
	return to
}

func TestMATNumericClasses(t *testing.T) {
	var signed []float64
	for _, value := range waves(200) {
		signed = append(signed, float64(int(100*value)))
	}
	raised := mapped(signed, 1, 150)
	for i, values := range []any{
		converted[int8](signed), converted[int16](signed), converted[int32](signed), converted[int64](signed),
		converted[float32](signed),
		converted[uint8](raised), converted[uint16](raised), converted[uint32](raised), converted[uint64](raised),
	} {
		for _, file := range matFiles {
			s, _ := signalOf(t, "a.mat", file.Encode(mat.Of("x", values)), Opts{RateHz: 100, Scale: 0.5})
			wantG(t, s.Channels[0], mapped([][]float64{signed, raised}[i/5], 0.5, 0), 0)
		}
	}
}

func TestDoubtfulMATFilesAreRefused(t *testing.T) {
	x, fs := axis(1), 2000.0
	at := func(rateHz float64) mat.Struct { return mat.Of("v1", x, "fs", rateHz) }
	spiked := slices.Concat(x, []float64{1e7}, x)
	gapped := slices.Concat(ticks(1)[:300], mapped(ticks(1)[300:], 1, 1))
	square := mat.Matrix{Rows: 300, Columns: 300, Values: make([]int8, 300*300)}
	var deep any = x
	for range 20 {
		deep = mat.Cell{deep}
	}
	for want, variables := range map[string]mat.Struct{
		"give its sample rate with --rate":     mat.Of("x", x),
		"states no sample rate":                mat.Of("x", x, "fs", fs, "sr", 500.0),
		`"x" holds only whole numbers`:         mat.Of("x", converted[int16](mapped(x, 1000, 0)), "fs", fs),
		`"x" is in V`:                          mat.Of("x", x, "fs", fs, "unit", "V"),
		"gravity in another unit":              mat.Of("x", mapped(x, 1, dsp.Gravity), "fs", fs),
		`--channels; channel 1 is "a", of 300`: mat.Of("a", x[:300], "b", x, "fs", fs),
		"different lengths or rates":           mat.Of("a", at(fs), "b", at(90)),
		`the time in "t" has gaps`:             mat.Of("t", gapped, "x", x),
		`sample 601: "x" holds 1e+07`:          mat.Of("x", spiked, "fs", fs, "unit", "g"),
		"holds no signal of 128 samples":       mat.Of("x", x[:100]),
		"over 256 signals":                     mat.Of("x", square),
		"over 16 deep":                         mat.Of("x", deep),
	} {
		testkit.WantError(t, readFile(t, "a.mat", mat.File{}.Encode(variables), Opts{}).err, "a.mat", want)
	}
	for _, file := range matFiles {
		whole := file.Encode(mat.Of("x", x, "fs", fs))
		testkit.WantError(t, readFile(t, "a.mat", whole[:len(whole)/2], Opts{}).err, "a.mat", "cut off or damaged")
	}
	flipped := []byte(mat.File{Compressed: true}.Encode(mat.Of("x", x)))
	flipped[len(flipped)-1]++ // of the checksum
	testkit.WantError(t, readFile(t, "a.mat", string(flipped), Opts{}).err, "cut off or damaged")
}

func TestAMATFileIsRefusedBeforeItExpandsTooFar(t *testing.T) {
	var file mat.File
	tag := binary.LittleEndian.AppendUint32([]byte{14, 0, 0, 0}, matfile.MaxBytes/2+8)
	half := string(file.Compress(tag))
	testkit.WantError(t, readFile(t, "a.mat", file.Encode(nil)+half+half, Opts{}).err, "a.mat", "over 1 GiB")
	testkit.WantError(t, readFile(t, "a.mat", file.Encode(nil)+half, Opts{}).err, "cut off or damaged")

	path := saved(t, "a.mat", file.Encode(nil))
	testkit.Check(t, os.Truncate(path, matfile.MaxBytes+1)) // a sparse file
	testkit.WantError(t, readPath(t, path, Opts{}).err, "over 1 GiB")
}

func TestAFolderOfMATFilesIsALife(t *testing.T) {
	part := func(name string, n int, fs float64) string { return mat.File{}.Encode(mat.Of(name, axis(n), "fs", fs)) }
	files := map[string]string{"9.mat": part("X9_DE", 1, 2000), "10.mat": part("X10_DE", 2, 2000)}
	o := readPath(t, folder(t, files), Opts{})
	testkit.Check(t, o.err)
	if len(o.blocks) != 2 || !slices.Equal(o.firstChannel(), slices.Concat(axis(1), axis(2))) {
		t.Errorf("%d blocks", len(o.blocks))
	}
	files["11.mat"] = part("X11_DE", 3, 500)
	testkit.WantError(t, readPath(t, folder(t, files), Opts{}).err, "11.mat gives a rate of 500 Hz")
	files["11.mat"] = part("X11_FE", 3, 2000)
	testkit.WantError(t, readPath(t, folder(t, files), Opts{}).err, "11.mat holds other signals")

	files["1.csv"] = timed(300, "%g,%g", 1)
	o = readPath(t, folder(t, files), Opts{})
	if !slices.Equal(o.firstChannel(), waves(300)) {
		t.Errorf("MAT files displace a table: %v", o.err)
	}
}

func TestAFileFromMATLABItself(t *testing.T) {
	s, err := ReadWhole(testkit.Data(t, "faults/cwru_3001.mat"), Opts{RateHz: 12000})
	testkit.Check(t, err)
	// The values are as SciPy's loadmat gives them.
	c := s.Channels[0]
	if len(s.Channels) != 1 || c.Name != "X056_DE_time" || len(c.G) != 120801 {
		t.Fatalf("%d channels, the first %q of %d samples", len(s.Channels), c.Name, len(c.G))
	}
	c.G = append(c.G[:3], c.G[len(c.G)-1])
	wantG(t, c, []float64{1.8379673, 0.5232734, -0.329589, 0.984698}, 1e-6)
}

func FuzzMAT(f *testing.F) {
	x := converted[float32](axis(1)[:minFrames])
	for _, file := range matFiles {
		f.Add([]byte(file.Encode(mat.Of("s", mat.Of("x", x, "units", mat.Cell{"g"}, "fs", 1e3)))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		wantSound(t, readFile(t, "a.mat", string(data), Opts{}), "a.mat")
	})
}
