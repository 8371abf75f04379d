package e2e

import (
	"bytes"
	"database/sql"
	encoding "encoding/binary"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"edged/internal/testkit"
)

// tone returns frames of two channels: a 700 Hz tone of the given peak over an
// offset, and a constant.
func tone[T int16 | int32 | float32](frames int, rateHz, peak float64) []byte {
	samples := make([]T, 2*frames)
	for i := range frames {
		samples[2*i] = T(peak * (0.5 + math.Sin(2*math.Pi*700*float64(i)/rateHz)))
	}
	data, _ := encoding.Append(nil, encoding.LittleEndian, samples)
	return data
}

const twoBearings = `
bearing = [{ name = "a", channels = [1] }, { name = "b", channels = [2] }]`

func TestARecordingThroughStandardInput(t *testing.T) {
	// Each is 1 g at 500 mV/g.
	for keys, data := range map[string][]byte{
		`format = "s16le", full_scale_v = 2`:                   tone[int16](20_000, 2000, 1<<13),
		`format = "S32_LE", full_scale_v = 4, rate_hz = 44100`: tone[int32](441_000, 44100, 1<<28),
		`format = "f32le", rate_hz = 2048`:                     tone[float32](20_480, 2048, 0.5),
	} {
		b := newBroker(t).start(t)
		sub := b.subscribe(t)
		config := configWith(t, `mqtt.broker = %q
source = { kind = "pipe", pipe = { channels = 2, live = false, %s } }`+twoBearings, b.url(), keys)
		daemon := prepare(t, binary("edged"), "run", "--config", config)
		daemon.Stdin = bytes.NewReader(data)
		daemon.start(t).succeeds(t)
		sub.stdout.waitFor(t, "edged/rig/status offline")
		toned, flat := sub.received(t, "edged/rig/a/readings"), sub.received(t, "edged/rig/b/readings")
		if len(toned) != 10 || valuesOf(flat, "cause") != "channel 2 is a flat line" {
			t.Fatalf("%s: %d readings; %s", keys, len(toned), valuesOf(flat, "cause"))
		}
		for _, r := range toned {
			if math.Abs(r["rms_g"].(float64)*math.Sqrt2-1) > 0.01 {
				t.Errorf("%s: %v", keys, r)
			}
		}
	}
}

func TestARecordingIsNotTakenForTheMachine(t *testing.T) {
	daemon := prepare(t, binary("edged"), "run", "--config",
		configWith(t, "source = { kind = 'pipe', pipe = { channels = 2, format = 'f32le' } }"+twoBearings))
	daemon.Stdin = bytes.NewReader(tone[float32](200_000, 2000, 0.5))
	testkit.WantText(t, daemon.start(t).fails(t), "set source.pipe.live = false")
}

// noise returns seconds of two channels, as f32le at 2 kHz.
func noise(seed uint64, seconds float64) string {
	rng, samples := rand.New(rand.NewPCG(seed, 0)), make([]float32, int(2*2000*seconds))
	for i := range samples {
		samples[i] = float32(0.1 * rng.NormFloat64())
	}
	data, _ := encoding.Append(nil, encoding.LittleEndian, samples)
	return string(data)
}

// newestStored returns the last reading of bearing a in a config's store.
func newestStored(t *testing.T, config string) (r reading) {
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(filepath.Dir(config), "state", "edged.db")+"?mode=ro")
	testkit.Check(t, err)
	defer db.Close()
	var text []byte
	testkit.Check(t, db.QueryRow(`SELECT reading FROM history WHERE bearing = 'a' ORDER BY seq DESC`).Scan(&text))
	testkit.Check(t, json.Unmarshal(text, &r))
	return r
}

func TestARecordingIsCountedOnce(t *testing.T) {
	const source = "source = { kind = 'pipe', pipe = { path = %q, channels = 2, format = 'f32le', live = false } }"
	for _, way := range []string{"path", "redirected", "piped"} {
		t.Run(way, func(t *testing.T) {
			file, path := filepath.Join(t.TempDir(), "samples"), "-"
			if way == "path" {
				path = file
			}
			config := configWith(t, source+twoBearings, path)
			// play runs the daemon on a recording, and returns the newest reading.
			play := func(config, recording string) reading {
				testkit.WriteFile(t, file, recording)
				daemon := prepare(t, binary("edged"), "run", "--config", config)
				switch way {
				case "redirected":
					stdin, err := os.Open(file)
					testkit.Check(t, err)
					defer stdin.Close()
					daemon.Stdin = stdin
				case "piped":
					daemon.Stdin = strings.NewReader(recording)
				}
				daemon.start(t).succeeds(t)
				return newestStored(t, config)
			}
			var last reading
			for _, step := range []struct {
				what, recording string
				seconds         float64
			}{
				{"a recording", noise(1, 3.5), 3},
				{"the same again", noise(1, 3.5), 3},
				{"another", noise(2, 2), 5},
				{"the first, cut short", noise(1, 2), 5},
				{"the first, grown", noise(1, 6), 8},
				{"the other again", noise(2, 2), 8},
			} {
				last = play(config, step.recording)
				age := 3600 * last["running_hours"].(float64)
				if last["seq"] != step.seconds || math.Abs(age-step.seconds) > 0.4 {
					t.Fatalf("after %s: reading %v at %.1f s, want %g", step.what, last["seq"], age, step.seconds)
				}
			}
			if whole := play(configWith(t, source+twoBearings, path), noise(1, 6)); last["rms_g"] != whole["rms_g"] {
				t.Errorf("the recording ends with %v g, and with %v in one go", last["rms_g"], whole["rms_g"])
			}
		})
	}
}

// feed writes to a FIFO at a pace, until stop is called.
func feed(t *testing.T, path string, framesASecond time.Duration) (stop func()) {
	const frames = 100
	fifo, err := os.OpenFile(path, os.O_WRONLY, 0)
	testkit.Check(t, err)
	go func() {
		data := tone[float32](frames, 2000, 0.5)
		for due := time.Now(); ; due = due.Add(frames * time.Second / framesASecond) {
			time.Sleep(time.Until(due))
			if _, err := fifo.Write(data); err != nil {
				return
			}
		}
	}()
	t.Cleanup(func() { _ = fifo.Close() })
	return func() { testkit.Check(t, fifo.Close()) }
}

func TestALiveFIFOIsWaitedForAndRecovers(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "samples")
	config := configWith(t, `sensors.settle = "0s"
source = { kind = "pipe", pipe = { path = %q, channels = 2, format = "f32le" } }`+twoBearings, path)
	daemon := edged(t, "run", "--config", config)
	wantCause := func(text string) {
		waitForStatus(t, config, text, func(s status) bool {
			cause, _ := s.Bearings[0].Latest["cause"].(string)
			return strings.Contains(cause, text)
		})
	}
	wantCause("make the FIFO with mkfifo")
	testkit.Check(t, syscall.Mkfifo(path, 0o600))
	stop := feed(t, path, 4000)
	wantCause("wrong rate: a pipe gives")
	stop()
	wantCause("no samples come from a pipe")
	feed(t, path, 2000)
	waitForStatus(t, config, "the recovery", func(s status) bool {
		return s.Bearings[0].Latest["condition"] == "running"
	})
	// A busy machine can starve the writer, and then the daemon has to recover once more.
	testkit.Eventually(t, "a check of the samples", func() bool {
		report := edged(t, "check", "--config", config).fails(t)
		return strings.Contains(report, "channel 1 has 0.707 g RMS") &&
			strings.Contains(report, "FAIL  channel 2  b: channel 2 is a flat line")
	})
	daemon.stop(t, syscall.SIGTERM)
}
