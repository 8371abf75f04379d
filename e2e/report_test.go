package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
)

// openReport runs a command with --out, and opens that on a phone.
func (b *browser) openReport(t *testing.T, args ...string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	edged(t, append(args, "--out", path)...).succeeds(t)
	b.do(t, chromedp.EmulateViewport(375, 700), chromedp.Navigate("file://"+path))
	b.waitFor(t, "h2", "About this report$")
	b.wantTrue(t, labelsAreClear, fitsItsWidth, hasNoStrayValue,
		`performance.getEntriesByType('resource').length === 0`,
		`document.querySelectorAll('main img').length === 0`)
}

func TestReportsOpenFromDiskInABrowser(t *testing.T) {
	t.Parallel()
	const life, name, column = 400, `<img src=x>{{data}}&amp;.csv`, `</script><img src=x>`
	signal, tab := rigSignal(t, 1, life), newBrowser(t)
	config := saved(t, "rig.toml", fmt.Sprintf(`bearing = [{ name = "slewing", channels = [1], %s }]`, rigGeometry))
	table := fmt.Appendf(nil, "%s,dead\n", column)
	for _, g := range signal[0][2000*(life-30):][:2000*10] {
		table = fmt.Appendf(table, "%g,0\n", g)
	}
	worn := []string{"analyze", saved(t, name, string(table)), "--rate", "2000", "--channels", "1,2"}

	tab.openReport(t, append(worn, "--config", config)...)
	tab.wantTexts(t, map[string][]string{
		"title, #name": {name + " · edged|", "/" + name},
		"h1":           {"Outer race damage is likely"},
		"h2": {
			"Defect frequencies|Strongest repetition rates|Channel 1: " + column + "|Waveform, channel 1|",
			"Spectrum, channel 1|Spectrogram, channel 1|Envelope spectrum, channel 1|",
			"Channel 2: dead|Waveform, channel 2|About",
		},
		".verdict":   {"Channel 2 is a flat line"},
		"tbody tr":   {"Outer race, BPFODamaged14.7\u00a0Hz"},
		"dt":         {"RMS|Peak|Crest factor|Kurtosis"},
		"text.label": {"FTF|2×BSF|BPFO|BPFI|2×BPFO"},
	})
	tab.drag(t, `[aria-label^=Envelope] .u-over`, 0.17, 0.32)
	tab.waitFor(t, "text.label", `^BPFO\|BPFI$`)
	tab.press(t, `figure:has([aria-label^=Envelope]) [title="Zoom out"]`)
	tab.waitFor(t, "text.label", "^FTF")

	tab.openReport(t, worn...)
	tab.wantTexts(t, map[string][]string{"h1": {"No part can be named"}, "text.label": {" Hz|2×|3×|4×"}})
	tab.waitFor(t, "tbody th", `^14\.[67]`)

	whole := saved(t, "life.wav", exactWAV.Encode(signal[0]))
	tab.openReport(t, "replay", whole, "--snapshot", "1s", "--config", config)
	tab.wantTexts(t, map[string][]string{
		"h1":         {"Critical at the end"},
		"h2":         {"Warnings about", "Alarms and events|Health indicator|Running hours left|Defect frequencies"},
		".notes":     {"right only with --scale", "61 rollers"},
		".rows":      {"Likely part: outer race", "impacts repeat at 14.", "Critical"},
		"figcaption": {"80% bandEstimate", "Outer race (BPFO)", "At the startAt the end", "when the part showed best"},
		"text.label": {"Outer race", "Critical", "BPFO"},
	})
	if messages := tab.console.String(); messages != "" {
		t.Errorf("in the console:\n%s", messages)
	}
}
