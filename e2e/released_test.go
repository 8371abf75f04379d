package e2e

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"edged/internal/testkit"
)

// eachRelease runs a test on the files that each release stored.
func eachRelease(t *testing.T, test func(t *testing.T, stored string)) {
	t.Parallel()
	archives, err := filepath.Glob(releasedArchive("*"))
	if err != nil || len(archives) == 0 {
		t.Fatalf("no release's files were found: %v", err)
	}
	for _, archive := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(archive), ".tar.xz"), func(t *testing.T) {
			stored := t.TempDir()
			tar(t, "--no-same-owner", "-xJf", archive, "-C", stored)
			test(t, stored)
		})
	}
}

// golden returns what the release's own binary published from a scene on.
func golden(t *testing.T, stored, scene string) subscriber {
	s := subscriberOf(new(process))
	s.stdout.text.WriteString(testkit.ReadFile(t, filepath.Join(stored, scene+".mqtt")))
	return s
}

// wantGolden compares the keys that the golden messages have, and lets processors round differently.
func wantGolden(t *testing.T, got, want []reading, except ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d messages, want %d", len(got), len(want))
	}
	except = append(except, "time", "clock_synced", "latency_ms")
	for i := range want {
		for key, value := range want[i] {
			wanted, _ := value.(float64)
			given, _ := got[i][key].(float64)
			tolerance := 1e-4
			if channelKey.MatchString(key) {
				tolerance = 1.001e-3 // one in the fourth digit
			}
			if got[i][key] != value && !(math.Abs(given/wanted-1) <= tolerance) && !slices.Contains(except, key) {
				t.Fatalf("seq %v: %s is %v, want %v", want[i]["seq"], key, got[i][key], value)
			}
		}
	}
}

// wantCarriedOver takes the readings that follow an upgrade, and those that the release would have given.
// What was measured is the same, and the verdict goes on from where it stood, by today's rules.
func wantCarriedOver(t *testing.T, got, want []reading, except ...string) {
	t.Helper()
	judged := []string{
		"stage", "stage_code", "condition", "condition_code", "cause", "fault", "level_ratio", "speed_ratio", "hi",
		"hi_threshold", "onset_hours", "hi_encoder", "rul_hiwsan", "rul_ash", "rul_hours", "rul_hours_low",
		"rul_hours_high", "model",
	}
	wantGolden(t, got, want, append(judged, except...)...)
	if got[0]["stage"] != want[0]["stage"] || got[0]["onset_hours"] != want[0]["onset_hours"] {
		t.Errorf("the first reading is %v, want %v", got[0], want[0])
	}
	for i, r := range got {
		if r["stage_code"].(float64) < want[i]["stage_code"].(float64) ||
			want[i]["rul_hours"] != nil && want[i]["hi"] != nil && r["rul_hours"] == nil {
			t.Fatalf("%v, where the release had %v", r, want[i])
		}
		// Today's HI need not wait for a sudden change to last, so the two drift apart a little.
		for key, tolerance := range map[string]float64{"hi": 0.005 + 0.004*float64(i+1), "level_ratio": 0.1} {
			given, known := r[key].(float64)
			wanted, wasKnown := want[i][key].(float64)
			alike := r["condition"] == want[i]["condition"]
			if alike && known && wasKnown && math.Abs(given-wanted) > tolerance*max(wanted, 1) ||
				key == "hi" && wasKnown && !known {
				t.Fatalf("seq %v: %s is %v, want about %v", r["seq"], key, r[key], wanted)
			}
		}
	}
}

const mainReadings = "edged/rig/main/readings"

func TestReleasedStoresGoOnAsTheirReleaseDid(t *testing.T) {
	eachRelease(t, func(t *testing.T, stored string) {
		for _, s := range scenes {
			t.Run(s.name, func(t *testing.T) {
				got, want := s.goOn(t, binary("edged"), filepath.Join(stored, s.name)), golden(t, stored, s.name)
				readings := want.received(t, mainReadings)
				if len(readings) != s.seq+snapshotsAfter {
					t.Fatalf("%d golden readings", len(readings))
				}
				wantSame(t, got.received(t, mainReadings)[:s.seq], readings[:s.seq])
				wantCarriedOver(t, got.received(t, mainReadings)[s.seq:], readings[s.seq:])
				later := func(e reading) bool { return e["seq"].(float64) > float64(s.seq) }
				earlier := slices.DeleteFunc(want.eventsOnce(t), later)
				wantGolden(t, slices.DeleteFunc(got.eventsOnce(t), later), earlier, "reason")
			})
		}
	})
}

func TestAReleasedSpareOrBackupBringsAWornBearingBack(t *testing.T) {
	eachRelease(t, func(t *testing.T, stored string) {
		critical, readings := scenes[3], golden(t, stored, "critical").received(t, mainReadings)
		restored := t.TempDir()
		edged(t, "restore", filepath.Join(stored, "backup.db"), "--state", restored).succeeds(t)
		got := critical.goOn(t, binary("edged"), restored).received(t, mainReadings)
		wantCarriedOver(t, got[critical.seq:], readings[critical.seq:], "stream")

		// The spare was last written at the change of stage.
		critical.seq = slices.IndexFunc(readings, func(r reading) bool { return r["stage"] == "critical" }) + 1
		testkit.WriteFile(t, filepath.Join(stored, "critical", "edged.db"), "a worn-out card")
		got = critical.goOn(t, binary("edged"), filepath.Join(stored, "critical")).received(t, mainReadings)
		wantCarriedOver(t, got, readings[critical.seq:][:snapshotsAfter], "stream")
	})
}

func TestReleasedFilesAreReadWithoutBeingChanged(t *testing.T) {
	eachRelease(t, func(t *testing.T, stored string) {
		export, out := filepath.Join(stored, "export.db"), t.TempDir()
		before := testkit.ReadFile(t, export)
		scored := launch(t, binary("train"), "eval", export, "--out", filepath.Join(out, "report")).succeeds(t)
		testkit.WantText(t, scored.stdout.String(), "rig main")
		copied := edged(t, "backup", filepath.Join(out, "again.db"), "--state", filepath.Join(stored, "replaced"))
		testkit.WantText(t, copied.printed(t), "main: 455 readings", "ended in failure", "main, life 2: 3 readings")
		if testkit.ReadFile(t, export) != before {
			t.Error("the export was changed")
		}

		waveform := captures(t, stored, "main")[0]
		want := parseReadings(t, testkit.ReadFile(t, filepath.Join(stored, "waveform.jsonl")))
		wantGolden(t, replay(t, waveform.Path), want, "model")
		lived := replay(t, simulatedRecording(t, 1, 60), "--rate", "2000", "--models", filepath.Join(stored, "bundle"))
		if lived[50]["rul_ash"] != 1.0 {
			t.Errorf("with the released bundle: %v", lived[50])
		}
	})
}

// An upgrade may meet a disk that is full, and the bearing must still be watched.
func TestAReleasedStoreGoesOnFromADiskThatCannotBeWritten(t *testing.T) {
	eachRelease(t, func(t *testing.T, stored string) {
		b, s := newBroker(t).start(t), scenes[2]
		sub, gateway := b.subscribe(t), newPlant(t, binary("edged"), t.TempDir(), b)
		keep(t, filepath.Join(stored, s.name), gateway.state())
		const readOnly = `mount --bind "$1" "$1" && mount -o remount,ro,bind "$1" && exec "$2" run --config "$3"`
		daemon := prepare(t, "unshare", "--map-root-user", "--mount", "sh", "-c", readOnly, "sh", gateway.state(),
			gateway.edged, gateway.config)
		daemon.Env, daemon.Stdin = os.Environ(), strings.NewReader(string(releasedSignal(s.seq, s.seq+snapshotsAfter)))
		testkit.WantText(t, daemon.start(t).logged(t), "cannot be written")
		sub.stdout.waitFor(t, "edged/rig/status offline")
		got, want := sub.received(t, mainReadings), golden(t, stored, s.name).received(t, mainReadings)
		wantSame(t, got[:s.seq], want[:s.seq])
		wantCarriedOver(t, got[s.seq:], want[s.seq:], "stream")
	})
}
