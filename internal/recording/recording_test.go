package recording

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"edged/acquire"
	"edged/internal/testkit"
)

// sample is a value that tells its file, row and column apart.
func sample(file, row, column int) float64 { return float64(file*1000+column*100+row%7-3) / 1000 }

func rowsOf(file, rows, columns int, clock, separator string) string {
	var text strings.Builder
	for row := range rows {
		cells := make([]string, columns)
		for c := range cells {
			cells[c] = fmt.Sprint(sample(file, row, c+1))
		}
		text.WriteString(clock + strings.Join(cells, separator) + "\n")
	}
	return text.String()
}

func pronostia(file int) string { return rowsOf(file, 2560, 2, "8,8,0,4.2504e+005,", ",") }

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		testkit.WriteFile(t, filepath.Join(dir, name), content)
	}
	return dir
}

func readAll(t testing.TB, dir string, opts Opts) (r *Recording, blocks []acquire.Block, err error) {
	r, err = Open(dir, opts)
	if err != nil {
		return nil, nil, err
	}
	blocks, err = collect(t, r)
	return r, blocks, err
}

func collect(t testing.TB, r *Recording) (blocks []acquire.Block, err error) {
	err = acquire.Stream(t.Context(), r, func(b *acquire.Block) error {
		kept := acquire.Block{Stamp: b.Stamp, Missed: b.Missed, Checks: slices.Clone(b.Checks)}
		for _, samples := range b.Samples {
			kept.Samples = append(kept.Samples, append([]float64{}, samples...))
		}
		blocks = append(blocks, kept)
		return nil
	})
	return blocks, err
}

func wantSamples(t *testing.T, blocks []acquire.Block, files, columns []int) {
	t.Helper()
	if len(blocks) != len(files) {
		t.Fatalf("%d snapshots, want %d", len(blocks), len(files))
	}
	for i, b := range blocks {
		for c, column := range columns {
			for row, got := range b.Samples[c] {
				if want := sample(files[i], row, column); got != want {
					t.Fatalf("file %d, row %d, column %d: got %g, want %g", files[i], row, column, got, want)
				}
			}
		}
	}
}

func TestPRONOSTIA(t *testing.T) {
	dir := folder(t, map[string]string{
		"Bearing1_4/acc_00001.csv":   pronostia(1),
		"Bearing1_4/acc_00002.csv":   rowsOf(2, 2560, 2, "2;8;0;4.2504e+05;", ";"), // six hours early
		"Bearing1_4/ACC_00005.CSV":   pronostia(5),
		"Bearing1_4/temp_00001.csv":  "8,8,0,1,70.5\n",
		"Bearing1_4/._acc_00003.csv": "\x00",
	})
	r, blocks, err := readAll(t, dir, Opts{})
	testkit.Check(t, err)
	wantSamples(t, blocks, []int{1, 2, 5}, []int{1, 2})
	want := acquire.Stamp{End: time.Unix(50, 0).UTC(), Span: 10 * time.Second, Unobserved: 20 * time.Second}
	if blocks[2].Stamp != want || blocks[1].Stamp.Unobserved != 0 || r.Format().RateHz != 25600 || r.StopsShort() {
		t.Errorf("stamps %v and %v of %+v", blocks[1].Stamp, blocks[2].Stamp, r.Format())
	}
}

func TestTheTestSetIsKnownToStopShort(t *testing.T) {
	r, err := Open(folder(t, map[string]string{"Test_set/Bearing1_3/acc_00001.csv": pronostia(1)}), Opts{})
	testkit.Check(t, err)
	if !r.StopsShort() || r.Name() != "PRONOSTIA Bearing1_3" {
		t.Errorf("%s is taken for a failure", r.Name())
	}
}

func TestIMS(t *testing.T) {
	file := func(n int) string { return strings.ReplaceAll(rowsOf(n, 20480, 8, "", "\t"), "\n", "\r\n") }
	dir := folder(t, map[string]string{
		"4th_test/txt/2003.10.22.12.06.24": file(1),
		"4th_test/txt/2003.10.22.12.11.24": file(2),
		"4th_test/txt/2003.10.25.12.21.24": file(3),
	})
	r, blocks, err := readAll(t, dir, Opts{})
	testkit.Check(t, err)
	wantSamples(t, blocks, []int{1, 2, 3}, []int{1, 2, 3, 4, 5, 6, 7, 8})
	got := fmt.Sprint(r.Bearings())
	if got != "[{bearing1 [1 2]} {bearing2 [3 4]} {bearing3 [5 6]} {bearing4 [7 8]}]" || r.Format().RateHz != 20480 {
		t.Errorf("bearings %s at %g Hz", got, r.Format().RateHz)
	}
	want := acquire.Stamp{End: time.Date(2003, 10, 25, 12, 21, 24, 0, time.UTC), Span: 10 * time.Minute,
		Unobserved: 72 * time.Hour}
	if blocks[1].Stamp.Span != 5*time.Minute || blocks[2].Stamp != want {
		t.Errorf("stamps %v and %v", blocks[1].Stamp, blocks[2].Stamp)
	}

	r, blocks, err = readAll(t, dir, Opts{Channels: []int{6, 5}, Period: time.Hour})
	testkit.Check(t, err)
	wantSamples(t, blocks, []int{1, 2, 3}, []int{5, 6})
	if got := fmt.Sprint(r.Bearings()); got != "[{bearing3 [5 6]}]" || blocks[1].Stamp.Span != time.Hour {
		t.Errorf("bearings %s with a span of %s", got, blocks[1].Stamp.Span)
	}
}

func TestXJTUAndPlainTablesSortByNumber(t *testing.T) {
	xjtu := func(n int) string {
		return "Horizontal_vibration_signals,Vertical_vibration_signals\r\n" + rowsOf(n, 32768, 2, "", ",")
	}
	_, blocks, err := readAll(t, folder(t, map[string]string{"10.csv": xjtu(10), "9.csv": xjtu(9)}), Opts{})
	testkit.Check(t, err)
	wantSamples(t, blocks, []int{9, 10}, []int{1, 2})
	if blocks[1].Stamp.Span != time.Minute {
		t.Errorf("span %s", blocks[1].Stamp.Span)
	}

	plain := map[string]string{"run10.txt": rowsOf(10, 500, 1, "", ""), "run9.txt": rowsOf(9, 500, 1, "", ""),
		"README.txt": "notes"}
	_, blocks, err = readAll(t, folder(t, plain), Opts{RateHz: 250, Scale: 1})
	testkit.Check(t, err)
	wantSamples(t, blocks, []int{9, 10}, []int{1})
	if blocks[1].Stamp.Span != 2*time.Second {
		t.Errorf("span %s", blocks[1].Stamp.Span)
	}
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	clean := pronostia(1)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace(",", "\t"))
	testkit.Check(t, err)
	_, want, err := readAll(t, folder(t, map[string]string{"acc_00001.csv": clean}), Opts{})
	testkit.Check(t, err)
	for name, content := range map[string]string{
		"decimal commas": replace(",", ";", ".", ","),
		"quoted decimal commas": strings.ReplaceAll(regexp.MustCompile(`[^,\n]+`).ReplaceAllString(clean, `"$0"`), ".",
			","),
		"aligned with spaces": replace(",", "   "),
		"BOM and CRLF":        "\ufeff" + replace("\n", "\r\n"),
		"CR alone":            replace("\n", "\r"),
		"UTF-16":              utf16,
		"empty rows":          replace("\n", "\n\n,,,,,\n"),
		"trailing separator":  replace("\n", ",\n"),
		"title and header":    "2027 test 7\nRate,25600\n\nh,m,s,us,horizontal,vertical\n" + clean,
		"no final line end":   strings.TrimSpace(clean),
	} {
		if _, got, err := readAll(t, folder(t, map[string]string{"acc_00001.csv": content}), Opts{}); err != nil ||
			!reflect.DeepEqual(got, want) {
			t.Errorf("%s: not the clean file's samples: %v", name, err)
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	lines := strings.SplitAfter(pronostia(2), "\n")
	second := func(parts ...string) map[string]string {
		return map[string]string{"acc_00001.csv": pronostia(1), "acc_00002.csv": strings.Join(parts, "")}
	}
	for name, c := range map[string]struct {
		files map[string]string
		opts  Opts
		want  string
	}{
		"empty folder":      {nil, Opts{}, "holds no recording"},
		"cut at a line end": {second(lines[:100]...), Opts{}, "acc_00002.csv, line 100: only 100 of 2560 rows"},
		"cut inside a line": {second(lines[0], "8,8,0,4"), Opts{}, "acc_00002.csv, line 2: only 4 of 6 columns"},
		"first file cut": {map[string]string{"acc_00001.csv": strings.Join(lines[:900], "")}, Opts{},
			"only 900 of 2560 rows"},
		"empty file":        {second(), Opts{}, "acc_00002.csv: no rows"},
		"NaN":               {second(lines[0], "8,8,0,4,0.1,NaN\n"), Opts{}, `line 2: column 6 holds "NaN"`},
		"damaged first row": {second("8,8,0,4,n/a,0.1\n"), Opts{}, `line 1: column 5 holds "n/a"`},
		"empty cell":        {second(lines[0], "8,8,0,4,,0.1\n"), Opts{}, `line 2: column 5 holds ""`},
		"extra column":      {second(lines[0], "8,8,0,4,0,1,0,2\n"), Opts{}, "line 2: 8 columns"},
		"extra rows":        {second(pronostia(2), lines[0]), Opts{}, "line 2561: more than the 2560 rows"},
		"not text":          {second(strings.Repeat("\xff\x01", 50_000)), Opts{}, "line 1: longer than"},
		"no such channel":   {second(), Opts{Channels: []int{3}}, "vibration columns 1 to 2"},
		"channel twice":     {second(), Opts{Channels: []int{1, 1}}, "given twice"},
		"negative rate":     {second(), Opts{RateHz: -1}, "--rate -1"},
		"negative period":   {second(), Opts{Period: -time.Second}, "--period -1s"},
		"one number twice": {map[string]string{"acc_1.csv": pronostia(1), "acc_01.csv": pronostia(1)}, Opts{},
			"are the same snapshot"},
		"two recordings": {map[string]string{"a/acc_1.csv": "", "b/acc_1.csv": ""}, Opts{}, "holds 2 recordings"},
		"unknown rate":   {map[string]string{"1.csv": rowsOf(1, 200, 2, "", ",")}, Opts{}, "--rate"},
		"ambiguous comma": {map[string]string{"1.csv": strings.Repeat("0,12\n0,07\n", 100)}, Opts{RateHz: 100},
			"decimal mark"},
		"too few rows": {map[string]string{"1.csv": "0.1\n0.3\n0.2\n"}, Opts{RateHz: 100}, "at least 128"},
		"impossible IMS day": {map[string]string{"2004.02.31.10.32.39": rowsOf(1, 200, 4, "", "\t")}, Opts{RateHz: 200},
			"file's name"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := readAll(t, folder(t, c.files), c.opts)
			testkit.WantError(t, err, c.want)
		})
	}
	_, err := Open(os.DevNull, Opts{})
	testkit.WantError(t, err, "is a pipe or a device")
}

func BenchmarkReadPRONOSTIAFile(b *testing.B) {
	dir := b.TempDir()
	testkit.WriteFile(b, filepath.Join(dir, "acc_00001.csv"), pronostia(1))
	r, err := Open(dir, Opts{})
	testkit.Check(b, err)
	var block acquire.Block
	for b.Loop() {
		r.Skip(0)
		testkit.Check(b, r.Read(b.Context(), &block))
	}
}
