package monitor_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"edged/acquire"
	"edged/internal/config"
	"edged/internal/monitor"
	"edged/internal/testkit"
)

// These tests run each driver on its emulator, from a config as the daemon does.
// `make converters` writes their figures to docs/evidence/reliability.md.

var kinds = []string{"ads131m02", "ads131m04", "mcc172", "mcp3208", "mcp3008"}

func forEach(t *testing.T, kinds []string, test func(t *testing.T, kind string)) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

// emulated loads a config for one bearing on channels 1 and 2.
func emulated(t testing.TB, kind, snapshot, life string, more ...string) *config.Config {
	t.Helper()
	switch kind {
	case "mcc172":
	case "mcp3008": // the rig is lost in ten bits at the usual gain
		more = append(more, "sensors.gain = 1")
	default:
		more = append(more, "sensors.gain = 0.2")
	}
	path := filepath.Join(t.TempDir(), "edged.toml")
	testkit.WriteFile(t, path, fmt.Sprintf(`gateway = "test"
snapshot = %q
source.kind = %q
source.emulated = true
source.simulated = { life = %q, speedup = inf }
bearing = [{ name = "b", channels = [1, 2] }]
%s`, snapshot, kind, life, strings.Join(more, "\n")))
	c, err := config.Load(path)
	testkit.Check(t, err)
	return c
}

func faults(tables ...string) string {
	return "source.emulator.fault = [{" + strings.Join(tables, "}, {") + "}]"
}

// watch returns the features and outcomes of the first snapshots.
func watch(t testing.TB, c *config.Config, snapshots int) (features []*monitor.Features, outcomes []monitor.Outcome) {
	t.Helper()
	bearing := monitor.NewBearing(monitor.Identity{}, c.Bearings[0], nil)
	extractor := monitor.NewExtractor(c.Source.Format(), func(f *monitor.Features) error {
		features, outcomes = append(features, f), append(outcomes, bearing.Assess(f))
		return nil
	})
	for block := new(acquire.Block); len(features) < snapshots; {
		testkit.Check(t, c.Source.Read(t.Context(), block))
		testkit.Check(t, extractor.Add(block))
	}
	return features, outcomes
}

func TestConverterTones(t *testing.T) {
	const header = "Chip | Level within | Frequency within"
	testkit.Tabulate(t, "converter-tones", header, kinds, func(t *testing.T, kind string) string {
		worstLevel, worstHz := 0.0, 0.0
		for _, hz := range []float64{5, 14.7, 50, 236, 400, 555.5, 700} {
			features, _ := watch(t, emulated(t, kind, "20s", "1h", fmt.Sprintf("source.emulator.tone_hz = %g", hz)), 1)
			for _, c := range features[0].Channels {
				binHz, top := 1000/float64(len(c.PSD)), floats.MaxIdx(c.PSD)
				power, moment := 0.0, 0.0
				for i := top - 4; i <= top+4; i++ {
					power, moment = power+c.PSD[i]*binHz, moment+c.PSD[i]*binHz*float64(i+1)*binHz
				}
				worstLevel = max(worstLevel, math.Abs(math.Sqrt(2*power)-1), math.Abs(math.Sqrt2*c.RMS-1))
				worstHz = max(worstHz, math.Abs(moment/power-hz))
			}
		}
		if !(worstLevel < 0.01 && worstHz < 0.02) {
			t.Errorf("the level is off by %.2f%% and the frequency by %.4f Hz", 100*worstLevel, worstHz)
		}
		return fmt.Sprintf("%.2f%% | %.4f Hz", 100*worstLevel, worstHz)
	})
}

// story tells the outcomes in a letter each: running, running on one channel,
// stopped or in a sensor fault.
func story(outcomes []monitor.Outcome) string {
	var letters []byte
	for _, out := range outcomes {
		letter := "rs?F"[out.Reading.ConditionCode]
		if letter == 'r' && out.Reading.FaultyChannels > 0 {
			letter = '1'
		}
		letters = append(letters, letter)
	}
	return string(letters)
}

// wantStory runs 12 snapshots of 10 s, and returns how their samples came in.
func wantStory(t *testing.T, kind, pattern, cause string, config ...string) (total monitor.Sampling) {
	t.Helper()
	_, outcomes := watch(t, emulated(t, kind, "10s", "100h", config...), 12)
	var causes string
	for _, out := range outcomes {
		r := out.Reading
		total.MissedSamples += r.MissedSamples
		total.LongestGapMS = max(total.LongestGapMS, r.LongestGapMS)
		total.CRCErrors, total.ADCResets = total.CRCErrors+r.CRCErrors, total.ADCResets+r.ADCResets
		if r.Cause != nil {
			causes += *r.Cause + "\n"
		}
		// A fault must not leak into what is judged.
		if r.Condition == "running" && (*r.RMSG < 0.015 || *r.RMSG > 0.03) {
			t.Errorf("%v: %s", config, r.Summary())
		}
	}
	got := story(outcomes)
	if !regexp.MustCompile("^"+pattern+"$").MatchString(got) || !strings.Contains(causes, cause) {
		t.Errorf("%v: got %s, want %s with %q in:\n%s", config, got, pattern, cause, causes)
	}
	return total
}

const (
	midway  = `at = "40s", for = "40s", `
	outage  = "r{2,3}F{4,7}r+"
	unmoved = "r+"
)

// quietTone is as loud as the simulated rig, and far cheaper to emulate.
const quietTone = "source.emulator.tone_hz = 17\nsource.emulator.tone_g = 0.03"

func TestEachDriverReportsAndSurvivesItsFaults(t *testing.T) {
	forEach(t, []string{"ads131m02", "mcc172", "mcp3208"}, func(t *testing.T, kind string) {
		wantFaultsSurvived(t, kind, quietTone, "1000")
	})
}

func TestSweepEachChipSurvivesItsFaultsOnTheRig(t *testing.T) {
	forEach(t, kinds, func(t *testing.T, kind string) { wantFaultsSurvived(t, kind, "", "500") })
}

// wantFaultsSurvived takes the gain at which the signal clips on every chip, and still leaves the rails.
func wantFaultsSurvived(t *testing.T, kind, signal, shake string) {
	want := func(pattern, cause, faults string) monitor.Sampling {
		t.Helper()
		return wantStory(t, kind, pattern, cause, faults, signal)
	}
	want(outage, "channel 2 is silent", faults(midway+`kind = "unplug"`))
	want("rr1{6,7}r+", "channel 2 was clipping without a break", faults(midway+`kind = "short", channel = 2`))
	want(outage, "channel 1 is clipping on", faults(midway+`kind = "shake", amount = `+shake))
	want("rrF{2,3}r+", "stalled", faults(`kind = "stall", at = "40s", for = "20s"`))

	// Only the MCC 172 has a buffer for this.
	gapMS := map[bool]float64{false: 200, true: 0}[kind == "mcc172"]
	s := want(unmoved, "", faults(`kind = "stall", at = "40s", for = "200ms"`))
	if math.Abs(s.LongestGapMS-gapMS) > 2 {
		t.Errorf("a 200 ms stall gave %+v", s)
	}
	if strings.HasPrefix(kind, "mcp") {
		want(outage, "clipping", faults(midway+`kind = "dead"`))
		want(outage, "% of the samples were missed", faults(midway+`kind = "preempt", amount = 0.1`))
		return
	}
	want(outage, " answers", faults(midway+`kind = "dead"`))
	want("F{6}r+", " answers", faults(`kind = "dead", for = "40s"`))
	want(outage, "spi_hz", faults(midway+`kind = "corrupt", amount = 1`))
	for _, factor := range []string{"0.5", "0.9766", "2"} {
		want("F{4,6}r+", "wrong rate", faults(`kind = "clock", for = "40s", amount = `+factor))
	}
	want("r+F{4,6}r+", "wrong rate", faults(midway+`kind = "clock", amount = 0.9766`))
	if s := want(unmoved, "", faults(`kind = "clock", amount = 1.0002`)); s.MissedSamples > 0 {
		t.Errorf("a clock 200 ppm fast gave %+v", s)
	}
	// The MCC 172's sensors lose power with it, and must settle again.
	after := map[bool]string{false: unmoved, true: "rrFFr+"}[kind == "mcc172"]
	if s := want(after, "", faults(`kind = "reset", at = "40s"`)); s.ADCResets != 1 || s.MissedSamples == 0 {
		t.Errorf("a reset gave %+v", s)
	}
	if s := want(unmoved, "", faults(midway+`kind = "corrupt", amount = 0.005`)); s.CRCErrors == 0 {
		t.Errorf("a noisy bus gave %+v", s)
	}
}

func TestBiasNamesTheFault(t *testing.T) {
	const wiring = "channel = [{ number = 1, bias_channel = 3 }, { number = 2, bias_channel = 4 }]"
	for _, kind := range []string{"ads131m04", "mcp3208"} {
		wantStory(t, kind, "1{6}r+", "channel 1 had a bias over 16 V: its cable is open", wiring, quietTone,
			faults(`kind = "unplug", for = "55s", channel = 1`))
		wantStory(t, kind, "F{6}r+", "channel 2 had a bias under 6 V: its cable is shorted", wiring, quietTone,
			faults(`kind = "short", for = "55s"`))
		shaken := emulated(t, kind, "1s", "1h", wiring, "source.emulator = { tone_hz = 14.7, tone_g = 10 }")
		_, outcomes := watch(t, shaken, 1)
		if c := outcomes[0].Channels[1]; c.Fault != nil || math.Abs(*c.BiasV-10) > 0.5 {
			t.Errorf("%s, shaken at 10 g: %s", kind, c.Summary())
		}
	}
}

func TestALooseCableNeverFailsABearing(t *testing.T) {
	var loose []string
	for second := 300; second < 400; second += 2 {
		loose = append(loose, fmt.Sprintf(`kind = "unplug", at = "%ds", for = "1s"`, second))
	}
	_, outcomes := watch(t, emulated(t, "mcc172", "1s", "100h", faults(loose...)), 500)
	got, last := story(outcomes), outcomes[499].Reading
	if last.Stage != "healthy" || !regexp.MustCompile("^r+F{100,}r+$").MatchString(got) {
		t.Errorf("%s\n%s", got, last.Summary())
	}
}

func TestSweepConverterMissesSamples(t *testing.T) {
	const learned, total = 260, 700
	losses := map[string]string{
		"ads131m02, late wake-ups": `kind = "preempt", amount = 0.0014`,
		"ads131m04, CRC errors":    `kind = "corrupt", amount = 0.0055`,
		"mcp3208, late wake-ups":   `kind = "preempt", amount = 0.0016`,
	}
	const header = "Loss | Missed | Stage"
	names := slices.Sorted(maps.Keys(losses))
	testkit.Tabulate(t, "converter-losses", header, names, func(t *testing.T, name string) string {
		kind, _, _ := strings.Cut(name, ",")
		// The loss begins after learning, so that it is not part of the baseline.
		loss := faults(fmt.Sprintf(`at = "%ds", %s`, learned, losses[name]))
		_, outcomes := watch(t, emulated(t, kind, "1s", "100h", loss), total)
		missed, rateHz := 0, 0.0
		for _, out := range outcomes[learned:] {
			missed += out.Reading.MissedSamples
			rateHz += *out.Reading.SampleRateHz / (total - learned)
		}
		share, last := float64(missed)/2000/(total-learned), outcomes[total-1].Reading
		if share < 0.005 || math.Abs(rateHz-2000*(1-share)) > 0.1 || last.Stage != "healthy" ||
			strings.Trim(story(outcomes), "r") != "" {
			t.Errorf("want at least 0.5%% missed, reported and harmless, and got %.2f%% at %.1f Hz: %s\n%s",
				100*share, rateHz, last.Summary(), story(outcomes))
		}
		return fmt.Sprintf("%.2f%% | %s", 100*share, last.Stage)
	})
}

func TestSamplingDoesNotAllocate(t *testing.T) {
	for _, kind := range kinds {
		c := emulated(t, kind, "10m", "1h", "source.emulator.tone_hz = 17", faults(`kind = "preempt", amount = 0.002`))
		watchBlock := blockWatcher(t, c)
		for range 500 { // settling, and the first use of each buffer
			watchBlock()
		}
		n := testing.AllocsPerRun(1, func() {
			for range 200 {
				watchBlock()
			}
		})
		if n > 0 {
			t.Errorf("%s: %v allocations in 200 blocks", kind, n)
		}
	}
}

// blockWatcher returns a function that takes the next block as far as the spectra,
// and returns its frames.
func blockWatcher(t testing.TB, c *config.Config) func() int {
	extractor := monitor.NewExtractor(c.Source.Format(), func(*monitor.Features) error { return nil })
	block := new(acquire.Block)
	return func() int {
		testkit.Check(t, c.Source.Read(context.Background(), block))
		testkit.Check(t, extractor.Add(block))
		return block.Frames()
	}
}

// BenchmarkConverters is the work for two channels, from the bus to the spectra.
// The emulator's own is included, and the kernel's is not.
func BenchmarkConverters(b *testing.B) {
	for _, kind := range kinds {
		b.Run(kind, func(b *testing.B) {
			watchBlock, frames := blockWatcher(b, emulated(b, kind, "50s", "10000h", "source.emulator.tone_hz = 17")), 0
			for watchBlock() == 0 {
				continue
			}
			for b.Loop() {
				frames += watchBlock()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(frames), "ns/frame")
		})
	}
}
