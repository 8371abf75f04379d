package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"edged/acquire"
	"edged/internal/testkit"
)

// briefly adds the flags of a training run that only has to work.
func briefly(args ...string) []string {
	return append(args, "--variants", "16", "--encoder-steps", "2", "--predictor-steps", "60", "--ash-steps", "8")
}

func train(t *testing.T, args ...string) *process {
	t.Helper()
	return launch(t, binary("train"), args...)
}

type report struct {
	Lives []struct {
		Name, Seen string
		HIWSAN     *struct{ MAE float64 } `json:"rul_hiwsan"`
		ASH        *struct{ MSE float64 } `json:"rul_ash"`
	}
	Slow      []struct{ Name string } `json:"lives_at_2khz"`
	Challenge *struct {
		Predictions []struct {
			True float64 `json:"true_seconds"`
		}
	} `json:"phm_2012"`
}

// evaluate returns the JSON report, and all that people are shown.
func evaluate(t *testing.T, args ...string) (r report, shown string) {
	t.Helper()
	out := t.TempDir()
	p := train(t, append([]string{"eval", "--out", out}, args...)...).succeeds(t)
	testkit.Check(t, json.Unmarshal([]byte(testkit.ReadFile(t, filepath.Join(out, "report.json"))), &r))
	return r, p.stdout.String() + testkit.ReadFile(t, filepath.Join(out, "report.html"))
}

func TestEvalScoresWhatTheDaemonPublishes(t *testing.T) {
	t.Parallel()
	recording, state, export := simulatedRecording(t, 4, 600), t.TempDir(), filepath.Join(t.TempDir(), "life.db")
	readings := replay(t, recording, "--rate", "2000", "--state", state)[:600]
	onset, end := readings[599]["onset_hours"].(float64), readings[599]["running_hours"].(float64)
	var mae, mse float64
	for _, r := range readings {
		hours := r["running_hours"].(float64)
		share := func(key string) float64 {
			if r[key] == nil {
				return 1
			}
			return r[key].(float64)
		}
		mae += math.Abs(share("rul_hiwsan")-(1-hours/end)) / 600
		mse += math.Pow(share("rul_ash")-min((end-hours)/(end-onset), 1), 2) / 600
	}
	edged(t, "export", export, "--state", state, "--failed", "bearing1").succeeds(t)
	r, shown := evaluate(t, recording, export, "--rate", "2000")
	for _, l := range r.Lives {
		if math.Abs(l.HIWSAN.MAE-mae)+math.Abs(l.ASH.MSE-mse) > 1e-5 || l.Seen != "" || len(r.Lives) != 2 {
			t.Errorf("%s: MAE %g and MSE %g, and the readings give %g and %g",
				l.Name, l.HIWSAN.MAE, l.ASH.MSE, mae, mse)
		}
	}
	testkit.WantText(t, shown, "age only", "always 0.5", "age since onset", "rul_hours counts down in",
		`alt="RUL in hours"`, `alt="HI against RMS" src="data:image/svg`, `alt="Share left after onset"`,
		`alt="predictor"`)
	if outside := regexp.MustCompile(`(src|href)="[^d]`).FindString(shown); outside != "" {
		t.Errorf("the page is not self-contained: %s", outside)
	}
}

func TestTheFieldLoop(t *testing.T) {
	t.Parallel()
	work := t.TempDir()
	at := func(name string) string { return filepath.Join(work, name) }
	earlier := writeConfig(t, "", "10m", "inf")
	edged(t, "run", "--config", earlier).succeeds(t)
	testkit.WantText(t, technician{t, earlier}.says("export", at("failed.db"), "--failed", "radial"),
		"radial: 605 readings, 0.2 running hours, ended in failure",
		"axial: 605 readings, 0.2 running hours, not marked")
	fit := train(t, briefly("fit", at("failed.db"), "--out", at("own"))...).succeeds(t)
	testkit.WantText(t, fit.stderr.String()+fit.stdout.String(), "training", "100%", "Left out rig axial",
		"the default one's calibration")

	// A running gateway, one of whose bearings is shaken into an alarm.
	config := configWith(t, fedSource+`
bearing = [{ name = "calm", channels = [1] }, { name = "shaken", channels = [2] }]`)
	daemon := startFed(t, config)
	feed := func(seconds int) (calm, shaken reading) {
		s := daemon.feed(seconds)
		return s.Bearings[0].Latest, s.Bearings[1].Latest
	}
	feed(70)
	daemon.gains[1] = 9
	feed(9)
	daemon.gains[1] = 1
	_, before := feed(5)
	if before["stage"] != "critical" {
		t.Fatalf("no alarm: %v", before)
	}
	daemon.says("export", at("rig.db"))
	adapting := briefly("adapt", at("rig.db")+":calm", "--source", at("failed.db"), "--out", at("adapted"))
	adapt := train(t, adapting...).succeeds(t)
	testkit.WantText(t, adapt.stdout.String(), "the MAE of rul_hiwsan was", "RMSE of rul_ash",
		"interval holds the truth", "systemctl reload edged")
	r, shown := evaluate(t, "--models", at("adapted"), at("rig.db"), at("failed.db")+":radial")
	if len(r.Lives) != 3 || r.Lives[1].Seen != "" || r.Lives[0].HIWSAN != nil {
		t.Errorf("%+v", r)
	} else {
		testkit.WantText(t, shown, "rig calm [ADAPTED TO]", "rig radial [TRAINED ON]")
	}

	plain := testkit.ReadFile(t, config)
	useModels := func(dir string) { testkit.WriteFile(t, config, fmt.Sprintf("models = %q\n%s", dir, plain)) }
	useModels(at("adapted"))
	daemon.says("reload")
	calm, adapted := feed(1)
	if adapted["model"] == before["model"] || adapted["stage"] != "critical" || adapted["stream"] != before["stream"] ||
		adapted["hi"].(float64) < before["hi"].(float64) || adapted["rul_hiwsan"] == nil {
		t.Errorf("from %v\nto %v", before, adapted)
	}

	if calm["model_adapted"] != true || adapted["model_adapted"] != false || before["model_adapted"] != false ||
		adapted["rul_hours"] == nil {
		t.Errorf("only calm was adapted to, and hours must go on: %v", adapted)
	}
	testkit.WantText(t, daemon.says("status"), "was adapted to this machine", "was not adapted")

	testkit.WriteFile(t, at("own/ash.onnx"), "damaged")
	useModels(at("own"))
	testkit.WantText(t, edged(t, "reload", "--config", config).fails(t), "ash.onnx is damaged",
		fmt.Sprintf("Model %s goes on running", adapted["model"]))
	testkit.WriteFile(t, config, plain)
	testkit.Check(t, daemon.Process.Signal(syscall.SIGHUP))
	daemon.stderr.waitFor(t, fmt.Sprint("Now running model ", before["model"]))
	if calm, _ := feed(1); calm["model"] != before["model"] {
		t.Errorf("the old model is not back: %v", calm)
	}

	// Nobody is there when a restart meets the bad bundle.
	daemon.stop(t, syscall.SIGTERM)
	useModels(at("own"))
	daemon.restart()
	daemon.stderr.waitFor(t, "The default bundle runs in its place")
	daemon.stderr.waitFor(t, "shaken: resuming after")
	daemon.stop(t, syscall.SIGTERM)
}

func TestTheFieldLoopsMistakes(t *testing.T) {
	t.Parallel()
	config, work := writeConfig(t, "", "10m", "inf"), t.TempDir()
	export, failed := filepath.Join(work, "rig.db"), filepath.Join(work, "failed.db")
	text, out := filepath.Join(work, "notes.txt"), filepath.Join(work, "out")
	testkit.WantText(t, edged(t, "export", export, "--config", config).fails(t), "there is no history to export")
	edged(t, "run", "--config", config).succeeds(t)
	edged(t, "export", export, "--config", config).succeeds(t)
	edged(t, "export", failed, "--config", config, "--failed", "radial,axial").succeeds(t)
	testkit.WriteFile(t, text, "not an export")
	for want, command := range map[string][]string{
		"already exists":                     {"edged", "export", export, "--config", config},
		"the store has only axial, radial":   {"edged", "export", out, "--config", config, "--failed", "slewing"},
		"edged export --failed BEARING":      {"train", "fit", export, "--out", out},
		"NASA's prognostics data repository": {"train", "adapt", export, "--out", out},
		"is not a file from `edged export`":  {"train", "eval", text, "--out", out},
		`holds no bearing named "slewing"`:   {"train", "eval", export + ":slewing", "--out", out},
		"needs at least two bearings":        {"train", "eval", failed + ":axial", "--leave-one-out", "--out", out},
		"too few of the papers' bearings":    {"train", "reproduce", xjtuLayout(t, "1_4"), "--work", out},
	} {
		testkit.WantText(t, launch(t, binary(command[0]), command[1:]...).fails(t), want)
	}
	interrupted := train(t, "fit", failed, "--out", out, "--predictor-steps", "1000000")
	interrupted.stderr.waitFor(t, "training")
	interrupted.stop(t, syscall.SIGINT)
	if left, _ := filepath.Glob(out + "*"); len(left) > 0 || interrupted.ProcessState.ExitCode() != 130 {
		t.Errorf("%s, and left %v", interrupted.ProcessState, left)
	}
}

// Adapting on a single variant, and mostly by the LMMD, makes a model forget its sources.
func TestSweepAnAdaptedBundleThatHasForgottenIsRefused(t *testing.T) {
	t.Parallel()
	tech, work := technician{t, writeConfig(t, "", "10m", "inf")}, t.TempDir()
	at := func(name string) string { return filepath.Join(work, name) }
	tech.says("run")
	tech.says("export", at("rig.db"))
	tech.says("export", at("failed.db"), "--failed", "radial,axial")
	train(t, "fit", at("failed.db"), "--out", at("fitted"),
		"--variants", "32", "--encoder-steps", "0", "--ash-steps", "0").succeeds(t)
	adapt := train(t, "adapt", at("rig.db"), "--source", at("failed.db"), "--models", at("fitted"), "--out", at("out"),
		"--variants", "1", "--ash-steps", "0", "--lambda", "100")
	testkit.WantText(t, adapt.fails(t), "the adapted bundle is refused: on t")
	if left, _ := filepath.Glob(at("out") + "*"); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestSweepRealLeaveOneOutAndTheChallenge(t *testing.T) {
	t.Parallel()
	whole := testkit.Data(t, "pronostia/Full_Test_Set/Bearing3_3")
	other := testkit.Data(t, "pronostia/Learning_set/Bearing3_1")
	truncated := filepath.Join(t.TempDir(), "Test_set", "Bearing3_3")
	testkit.Check(t, os.Mkdir(filepath.Dir(truncated), 0o755))
	testkit.Check(t, os.Rename(firstFiles(t, whole, 352), truncated))

	shipped, shown := evaluate(t, truncated, whole)
	testkit.WantText(t, shown, "PHM 2012 challenge: score", "Bearing3_3 [TRAINED ON]", "resampled to 2 kHz")
	folds, shown := evaluate(t, briefly("--leave-one-out", truncated, other, whole)...)
	if strings.Contains(shown, "[TRAINED ON]") || len(folds.Lives) != 3 || len(folds.Slow) != 3 {
		t.Errorf("%+v", folds)
	}
	// The challenge gives 820 s for this bearing.
	for _, r := range []report{shipped, folds} {
		if p := r.Challenge.Predictions; len(p) != 1 || math.Abs(p[0].True-820) > 1e-6 {
			t.Errorf("predictions %+v", p)
		}
	}
}

// writeSnapshots writes a short simulated life. Each file repeats its first 1024 rows.
func writeSnapshots(
	t *testing.T, seed uint64, rows int, header string,
	path func(number int) string, row func(radial, axial float64) string,
) {
	number := 0
	testkit.Check(t, acquire.Stream(t.Context(), testkit.Rig(seed, 55), func(b *acquire.Block) error {
		var text strings.Builder
		for i := range 1024 {
			text.WriteString(row(b.Samples[0][i], b.Samples[1][i]))
		}
		number++
		testkit.WriteFile(t, path(number), header+strings.Repeat(text.String(), rows/1024))
		return nil
	}))
}

// xjtuLayout makes up bearings in the layout of XJTU-SY.
func xjtuLayout(t *testing.T, bearings ...string) string {
	dir := t.TempDir()
	for seed, bearing := range bearings {
		condition := map[byte]string{'1': "35Hz12kN", '2': "37.5Hz11kN", '3': "40Hz10kN"}[bearing[0]]
		writeSnapshots(t, uint64(seed), 32768, "Horizontal_vibration_signals,Vertical_vibration_signals\r\n",
			func(number int) string {
				return filepath.Join(dir, condition, "Bearing"+bearing, fmt.Sprint(number, ".csv"))
			},
			func(radial, axial float64) string { return fmt.Sprintf("%.3f,%.3f\r\n", radial, axial) })
	}
	return dir
}

func TestReproduceResumes(t *testing.T) {
	t.Parallel()
	tables := reproduced(t, xjtuLayout(t, "1_1", "2_1", "2_3"), "--only", "xjtu,tasks")
	testkit.WantText(t, tables, "tasks A1 to A6 (table 11): causal, through the exported ONNX Skipped",
		" B1 0.", " 0.138 ")
}

func TestSweepReproduceTakesOtherDataSets(t *testing.T) {
	t.Parallel()
	ims := t.TempDir()
	path := func(number int) string {
		return filepath.Join(ims, "1st_test", fmt.Sprintf("2003.10.22.%02d.%02d.00", number/6, number%6*10))
	}
	writeSnapshots(t, 9, 20480, "", path, func(radial, axial float64) string {
		return fmt.Sprintf("0\t0\t0\t0\t%.3f\t%.3f\t%.3[2]f\t%.3[1]f\r\n", radial, axial)
	})
	tables := reproduced(t, xjtuLayout(t, "1_1", "2_1", "2_3"), ims, "--only", "indicators,ash")
	testkit.WantText(t, tables, "IMS 1-1 0.", "IMS 1-2 0.")
}

// reproduced interrupts and resumes a run, and returns its tables with single spaces.
func reproduced(t *testing.T, args ...string) string {
	work := t.TempDir()
	args = append([]string{"reproduce", "--work", work, "--schedule", "quick"}, args...)
	first := train(t, args...)
	testkit.Eventually(t, "a finished run", func() bool {
		results, _ := filepath.Glob(filepath.Join(work, "*", "result.json"))
		return len(results) > 0
	})
	first.stop(t, syscall.SIGINT)
	resumed := train(t, args...).succeeds(t)
	counts := regexp.MustCompile(`(\d+) of (\d+) runs to do`).FindStringSubmatch(resumed.stderr.String())
	if counts != nil && counts[1] == counts[2] {
		t.Errorf("it began again: %s", counts[0])
	}
	again := train(t, args...).succeeds(t)
	if again.stdout.String() != resumed.stdout.String() || again.stderr.String() != "" {
		t.Errorf("a third run gave:\n%s%s", &again.stderr, &again.stdout)
	}
	return strings.Join(strings.Fields(resumed.stdout.String()), " ")
}
