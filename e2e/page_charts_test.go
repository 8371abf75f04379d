package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"edged/internal/testkit"
)

const rigGears = `gear_teeth = 78, pinion_teeth = 18, drive_hz = [17]`

// Only snapshots of the usual length resolve a cage's frequency.
func TestTheChartsOfASeizedCageInABrowser(t *testing.T) {
	t.Parallel()
	config := configWith(t, `source.kind = "simulated"
source.simulated = { life = "30m", speedup = inf, fault = "cage" }
bearing = [{ name = "slewing", channels = [1], %s, %s }]`, rigGeometry, rigGears)
	edit(t, config, "snapshot = '1s'", "snapshot = '50s'")
	daemon := edged(t, "run", "--stay", "--config", config)
	site, screens := siteIn(t, &daemon.stderr), newScreens(t)
	daemon.stderr.waitFor(t, "The source has ended")
	screens.open(t, string(site))

	screens.each(t, "a cage's harmonics stand apart, and so do the gear's lines", func(t *testing.T, tab *browser) {
		tab.waitFor(t, "#envelope figcaption", `Gear mesh [\d.]+ Hz \(GMF\) Pinion [\d.]+ Hz`)
		tab.waitFor(t, "#envelope .label", `^FTF\|2×FTF\|`)
		tab.wantTrue(t, labelsAreClear, `{
			const lines = [...document.querySelectorAll('#envelope .markers .cage:not(.leader, .label)')];
			const places = lines.map((line) => line.getBBox().x).sort((a, b) => a - b);
			places.length === 4 && places.every((x, i) => i === 0 || x - places[i - 1] > 15)
		}`)
	})

	cageHz, peakHz, peakG := highestPeak(t, site)
	peak := fmt.Sprintf(`^%.4g Hz: %.3g g$`, peakHz, peakG)
	screens.each(t, "a tap near a peak reads it, also after a redraw", func(t *testing.T, tab *browser) {
		area := tab.reveal(t, "#envelope .u-over")
		for _, miss := range []float64{-5, -2, 0, 3, 5} {
			tab.pressAt(t, area.X+area.Width*peakHz/(harmonicsInView*cageHz)+miss, area.Y+area.Height/2)
			tab.waitFor(t, "#envelope .readout", peak)
		}
		note := fmt.Sprint("touch is ", tab.touch)
		edged(t, "ack", "--who", "Ada", "--why", note, "--config", config).succeeds(t)
		tab.waitFor(t, "#events", note)
		tab.waitFor(t, "#envelope .readout", peak)
	})
	screens.each(t, "a chart zooms, and the spectrogram gives a value", func(t *testing.T, tab *browser) {
		tab.press(t, `#envelope [title="Zoom out"]`)
		tab.waitFor(t, "#envelope .label", `BSF`)
		tab.drag(t, "#envelope .u-over", 0.75, 0.95)
		tab.waitFor(t, "#envelope .label", `^2×BSF$`)
		tab.press(t, `#envelope [title="Zoom in"]`)
		tab.waitFor(t, "#envelope .label", `^2×BSF$`)
		tab.drag(t, "#waveform .u-over", 0.4, 0.6)
		area := tab.reveal(t, "#spectrogram .u-over")
		tab.pressAt(t, area.X+area.Width/2, area.Y+area.Height/2)
		tab.waitFor(t, "#spectrogram .readout", `^\d+ Hz: -\d+ dB at [\d.]+ h$`)
	})
	screens.wantQuietConsoles(t)

	daemon.stop(t, syscall.SIGTERM)
	daemon = edged(t, "run", "--stay", "--config", config)
	screens.open(t, string(siteIn(t, &daemon.stderr)))
	screens.each(t, "a restart after a seizure has the last spectra", func(t *testing.T, tab *browser) {
		tab.waitFor(t, "#spectrum figcaption", `^Baseline Channel 1, from the waveform kept on`)
		tab.waitFor(t, "#waveform figcaption, #envelope .label", `kept on[^|]*\|FTF\|2×FTF`)
		tab.waitFor(t, "#figures", `Cage .* times the usual in its last run, .* Health indicator 0\.\d+`)
	})
	wantAReleasedLife(t, screens)
}

// wantAReleasedLife opens one whose readings lack the newer keys.
func wantAReleasedLife(t *testing.T, screens screens) {
	dir := t.TempDir()
	tar(t, "--no-same-owner", "-xJf", releasedArchive("4125877"), "-C", dir)
	config := filepath.Join(dir, "edged.toml")
	testkit.WriteFile(t, config, fmt.Sprintf(releasedConfig, ""))
	edit(t, config, `"state"`, `"replaced"`)
	edit(t, config, `"off"`, `"127.0.0.1:0"`)
	daemon := edged(t, "run", "--stay", "--config", config)
	screens.open(t, string(siteIn(t, &daemon.stderr))+"#life=1")
	screens.each(t, "a life that an older release stored is shown", func(t *testing.T, tab *browser) {
		tab.waitFor(t, "#verdict", `main, life 1 Replaced after a failure .* times the usual`)
		tab.waitFor(t, "#level figcaption, #parts, #kurtosis .label", `^Channel 1 RMS\|It was not measured.*Critical`)
	})
}

// harmonicsInView are those of a named part when the envelope spectrum opens.
const harmonicsInView = 12

// highestPeak returns the cage's frequency, and the envelope's highest value in view.
func highestPeak(t *testing.T, site site) (cageHz, hz, g float64) {
	type line struct {
		Part string
		Hz   float64
	}
	var detail struct {
		Spectra struct {
			Envelope pageCurve
			Lines    []line
		}
	}
	testkit.Check(t, json.Unmarshal([]byte(site.get(t, "bearings/slewing/detail.json")), &detail))
	lines, envelope := detail.Spectra.Lines, detail.Spectra.Envelope
	cageHz = lines[slices.IndexFunc(lines, func(l line) bool { return l.Part == "cage" })].Hz
	inView := envelope.Values[:int(harmonicsInView*cageHz/envelope.BinHz)]
	g = slices.Max(inView)
	return cageHz, float64(slices.Index(inView, g)+1) * envelope.BinHz, g
}
