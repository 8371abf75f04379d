package life

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"edged/internal/testkit"
)

// table has a row a day, and a level that grows by a factor over its last fifth.
func table(days int, growth float64) string {
	text := "running_hours,rms_g\n"
	for day := 1; day <= days; day++ {
		damage := max(5*float64(day)/float64(days)-4, 0)
		text += fmt.Sprintf("%d,%.6f\n", 24*day, 0.002*math.Pow(growth, damage)*(1+0.02*math.Sin(float64(day*days))))
	}
	return text
}

func readTables(t *testing.T, tables map[string]string) (lives []*Life, warnings string, err error) {
	dir := t.TempDir()
	for name, text := range tables {
		testkit.WriteFile(t, filepath.Join(dir, name), text)
	}
	lives, err = Reader{Warn: func(text string) { warnings += text + "\n" }}.Read(t.Context(), dir)
	return lives, warnings, err
}

func TestTrendTablesAreLivesWithTheMonitorsVerdict(t *testing.T) {
	title := "\uFEFFPump 3, drive end\r\nExported;2027\r\n\r\n"
	spreadsheet := title + strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n").Replace(table(300, 8))
	lives, warnings, err := readTables(t, map[string]string{
		"plant/a.csv": table(200, 8) + "4824,\n", "plant/b.csv": spreadsheet,
		"plant/short.csv": table(12, 8), "xjtu/sound.csv": table(100, 1),
	})
	testkit.Check(t, err)
	testkit.WantText(t, warnings, "plant/short.csv is too short", "xjtu/sound.csv is taken to end in failure")
	if len(lives) != 3 || strings.Count(warnings, "\n") != 2 || lives[2].Rig != "xjtu" {
		t.Fatalf("%+v\n%s", Infos(lives), warnings)
	}
	for i, l := range lives[:2] {
		growths := l.Growths()
		last := growths[len(growths)-1]
		if share := last.Alarmed / l.Hours; share < 0.1 || share > 0.2 || math.Abs(last.Level.Peak-math.Log(8)) > 0.2 {
			t.Errorf("%s ends with %+v", l.Name, last)
		}
		if want := lives[1-i].Hours; math.Abs(l.ExpectedLife(Infos(lives))-want) > 1e-6 || l.Rig != OwnRig {
			t.Errorf("%s of the rig %s is not expected to last as long as the other", l.Name, l.Rig)
		}
	}
}

func TestABadTrendTableIsRefusedByItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"running_hours,level\n1,2\n":           "needs the columns running_hours and rms_g",
		"running_hours,rms_g\n1,2\n2,loud\n":   `line 3: rms_g is "loud"`,
		"running_hours,rms_g\n1,NaN\n":         `line 2: rms_g is "NaN"`,
		"running_hours,rms_g\n-1,1\n":          `line 2: running_hours is "-1"`,
		"running_hours,rms_g\n5,1\n6,1\n2,1\n": "line 4: running_hours falls to 2",
		"running_hours,rms_g\n5\n":             "line 2: 1 columns where 2 were expected",
	} {
		_, _, err := readTables(t, map[string]string{"a.csv": text})
		testkit.WantError(t, err, "a.csv", want)
	}
}
