package e2e

import (
	encoding "encoding/binary"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"edged/acquire"
	"edged/acquire/simrig"
	"edged/internal/testkit"
)

const (
	lifeSeconds   = 500
	worn          = "Drehkränz"
	wornFolder    = "bearings/Drehkr%C3%A4nz/"
	ackWho        = `=HYPERLINK("x")`
	ackWhy        = `<img src=x> & "more";@SUM(1) mm; -3 dB`
	atRest, alive = 0.01, 1
)

// visit is a daemon with its page on two screens. The test feeds the signal through
// a pipe, and so decides when each thing happens.
type visit struct {
	screens
	site
	config string
	daemon *process
	pipe   io.Writer
	// wearing is heard on channels 1 and 2, and lasting on 3.
	wearing, lasting *simrig.Rig
	second           int64
	readings         int
}

func newVisit(t *testing.T) *visit {
	v := &visit{wearing: testkit.Rig(1, lifeSeconds), lasting: testkit.Rig(2, 100*lifeSeconds)}
	v.config = configWith(t, `source = { kind = "pipe", pipe = { channels = 3, format = "f32le", live = false } }
sensors.mv_per_g = 1000
bearing = [
	{ name = "sound", channels = [3] },
	{ name = "%s", channels = [1, 2], %s },
	{ name = "pinion-drive-end", channels = [3] },
]`, worn, rigGeometry)
	v.daemon = prepare(t, binary("edged"), "run", "--config", v.config)
	var err error
	v.pipe, err = v.daemon.StdinPipe()
	testkit.Check(t, err)
	v.site, v.screens = siteIn(t, &v.daemon.start(t).stderr), newScreens(t)
	for _, tab := range []*browser{v.desktop, v.phone} {
		script := page.AddScriptToEvaluateOnNewDocumentParams{Source: keepFresh}
		_, err := chromedp.Call(tab.ctx, page.AddScriptToEvaluateOnNewDocument, script)
		testkit.Check(t, err)
	}
	v.open(t, string(v.site)+"#bearing="+url.QueryEscape(worn))
	return v
}

// feed gives some seconds of both rigs, each at a gain, and waits for their readings. A rest takes nothing of the life.
func (v *visit) feed(t *testing.T, seconds int, wearingGain, lastingGain float64) {
	t.Helper()
	var a, b acquire.Block
	for range seconds {
		v.wearing.Second(&a, min(v.second, lifeSeconds-1))
		v.lasting.Second(&b, v.second)
		var frames []float32
		for i := range a.Frames() {
			frames = append(frames, float32(wearingGain*a.Samples[0][i]), float32(wearingGain*a.Samples[1][i]),
				float32(lastingGain*b.Samples[0][i]))
		}
		testkit.Check(t, encoding.Write(v.pipe, encoding.LittleEndian, frames))
		if wearingGain != atRest {
			v.second++
		}
	}
	v.readings += seconds
	testkit.Eventually(t, "the readings", func() bool {
		return strings.Contains(v.get(t, "status.json"), fmt.Sprintf(`"seq":%d,`, v.readings))
	})
}

func (v *visit) runTo(t *testing.T, second int64) {
	t.Helper()
	v.feed(t, int(second-v.second), alive, alive)
}

func (v *visit) command(t *testing.T, args ...string) {
	t.Helper()
	edged(t, append(args, "--config", v.config)...).succeeds(t)
}

// keepFresh hides from a page how long the test has left the pipe dry, which depends on the machine's speed.
const keepFresh = `{
	const parse = Response.prototype.json;
	Response.prototype.json = async function () {
		const answer = await parse.call(this);
		if (answer.silence_s && !window.dry) answer.silence_s = 0;
		return answer;
	};
}`

func TestThePageFollowsALifeInABrowser(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.beforeTheFirstReading(t)
	v.whileSound(t)
	v.whileResting(t)
	v.whileDegrading(t)
	v.whileCritical(t)
	v.afterAReset(t)
	v.byLinks(t)
	v.wantQuietConsoles(t)
	v.whileUnwatched(t)
}

func (v *visit) beforeTheFirstReading(t *testing.T) {
	v.each(t, "a download before the first reading has the columns", func(t *testing.T, tab *browser) {
		tab.waitFor(t, "h1, #downloads a", `^Waiting for a reading\|Readings, CSV`)
		table := v.get(t, tab.eval(t, `document.querySelector('#downloads a').getAttribute('href')`))
		testkit.WantText(t, table, "\ufeffschema,", ",ch2_envelope_rms_g\n")
	})
}

func (v *visit) whileSound(t *testing.T) {
	v.runTo(t, 30)
	v.each(t, "learning shows its progress", func(t *testing.T, tab *browser) {
		tab.waitFor(t, "#verdict", `Learning Run the machine as usual.* Learning [1-9]\d?%`)
		tab.wantTrue(t, `document.querySelector('progress').value > 0`)
	})
	v.runTo(t, 240)
	v.each(t, "healthy gives an action, and every bearing is in view", func(t *testing.T, tab *browser) {
		tab.waitFor(t, "h1, #advice", `^Healthy\|No action is needed\.$`)
		tab.wantTrue(t, `[...document.querySelectorAll('nav a')]
			.filter((a) => a.getBoundingClientRect().right <= innerWidth && a.scrollWidth <= a.clientWidth)
			.length === 3`)
	})
	v.each(t, "a part or an HI that seems to contradict the stage is explained", func(t *testing.T, tab *browser) {
		figures := func(changes string) string {
			return tab.eval(t, `(async () => {
				const { figures } = await import('./web/reading.js');
				const { bearings } = await (await fetch('status.json')).json();
				return figures({ ...bearings[0].latest, `+changes+` }).map((figure) => figure.textContent).join('|');
			})()`)
		}
		testkit.WantText(t, figures(`fault: 'outer_race', hi: 0.11, hi_threshold: 0.01`),
			"Part to watchOuter racetoo faint for an alarm",
			"0.110over its threshold: a change, with no sign of damage")
		testkit.WantText(t, figures(`stage: 'degrading', hi: 0, hi_threshold: 0.01`), "the alarm has other evidence")
	})
}

// slew makes rests the machine's habit, and ends with a run.
func (v *visit) slew(t *testing.T) {
	for range 30 {
		v.feed(t, 2, atRest, alive)
		v.feed(t, 1, alive, alive)
	}
}

func (v *visit) whileResting(t *testing.T) {
	v.slew(t)
	running := v.table(t, wornFolder+"history.csv")
	v.feed(t, 2, atRest, alive)
	v.each(t, "an ordinary rest keeps the headline and the figures", func(t *testing.T, tab *browser) {
		tab.waitFor(t, "#verdict", `Healthy No action.* 1\.0 times the usual Health indicator 0\.\d.* now at rest`)
		tab.waitFor(t, "#explanation", `^$`)
	})
	if last := running[len(running)-1]; last["condition"] != "running" {
		t.Errorf("the slews ended %s", last["condition"])
	}
}

func (v *visit) whileDegrading(t *testing.T) {
	v.runTo(t, 400)
	v.each(t, "each measure has one value", func(t *testing.T, tab *browser) {
		tab.waitFor(t, "#verdict", `Degrading Plan an inspection.* now running.* Degrading since .*: see why`)
		card := tab.seen(t, "#verdict")
		if strings.Count(card, "the usual") != 1 || strings.Contains(card, "no wear") || strings.Contains(card, " Hz") {
			t.Error(card)
		}
		tab.press(t, "#since")
		tab.waitFor(t, "#reason", `^At that time, .*\d`)
		tab.press(t, "#since")
	})
}

func (v *visit) whileCritical(t *testing.T) {
	v.runTo(t, lifeSeconds)
	v.command(t, "ack", worn, "--who", ackWho, "--why", ackWhy)
	v.each(t, "the hours are on the first screen, and all is drawn", func(t *testing.T, tab *browser) {
		tab.waitFor(t, "#verdict", `Critical \(acknowledged\) Stop the machine.* 80% band.*`+regexp.QuoteMeta(ackWhy))
		// The charts and the lists are fetched after the card.
		tab.waitFor(t, "#kurtosis", `Critical`)
		tab.waitFor(t, "#downloads", `On becoming critical`)
		tab.wantTexts(t, map[string][]string{
			"#hours":       {"80% bandEstimate"},
			"#level":       {"Channel 1 RMSEnvelope RMS"},
			"#parts":       {"Outer race (BPFO)", "Inner race (BPFI)"},
			"#kurtosis":    {"Degrading", "Critical"},
			"#trend":       {"HI onset threshold"},
			"#spectrum":    {"BaselineChannel 1, running"},
			"#waveform":    {"Acceleration, g"},
			"#envelope":    {"Outer race 14.", "Inner race 15."},
			"#sensors":     {"Channel 2: working", "mm/s"},
			"#downloads a": {"Baseline, WAV", "On becoming critical, WAV"},
		})
		tab.wantTrue(t, labelsAreClear,
			`document.querySelectorAll('.uplot').length === 9`,
			`document.querySelectorAll('main img').length === 0`,
			`document.querySelector('#figures dd').getBoundingClientRect().bottom + scrollY < innerHeight`,
			// At 600 Hz, where the impacts ring, the life's end is brighter than its start.
			`{ const c = document.querySelector('#spectrogram .u-under canvas');
			const row = c.getContext('2d').getImageData(0, 26, c.width, 1).data; row.at(-12) - row[8] > 100 }`)
	})
	v.wantDownloads(t)

	v.feed(t, 10, atRest, alive)
	v.each(t, "a stopped machine is not told to stop, and stops bury no alarm", func(t *testing.T, tab *browser) {
		tab.waitFor(t, "h1, #advice", `^Critical, stopped.*\|Leave the machine stopped.* turns freely`)
		tab.waitFor(t, "#events strong", `^Acknowledged\|Critical\|((Likely [^|]*|Degrading)\|)+Healthy$`)
		tab.press(t, "details:has(#other-events) summary")
		tab.waitFor(t, "#other-events strong", `^Stopped\|.*Running`)
		tab.press(t, "details:has(#other-events) summary")
	})
}

func (v *visit) wantDownloads(t *testing.T) {
	rows := v.table(t, wornFolder+"history.csv")
	last := rows[len(rows)-1]
	if len(rows) != v.readings || rows[0]["hi"] != "" || last["stage"] != "critical" || last["ch2_rms_g"] == "" {
		t.Errorf("%d readings, up to %v", len(rows), last)
	}
	rows = v.table(t, wornFolder+"events.csv")
	last = rows[len(rows)-1]
	if last["who"] != "'"+ackWho || last["why"] != strings.Replace(ackWhy, "@", "'@", 1) {
		t.Errorf("the last event is %v", last)
	}
	wav := v.get(t, v.desktop.eval(t, `document.querySelector('#downloads li a').getAttribute('href')`))
	if !strings.HasPrefix(wav, "RIFF") {
		t.Errorf("the waveform starts with %.20q", wav)
	}
}

// afterAReset feeds nothing before it looks, because the page must not wait for a reading.
func (v *visit) afterAReset(t *testing.T) {
	v.command(t, "reset", worn, "--failed", "--who", "Ada", "--why", "spalled")
	v.each(t, "a reset shows at once", func(t *testing.T, tab *browser) {
		tab.waitFor(t, "#verdict", `Learning, stopped .* 0% .* none is named .* Open life 1`)
		tab.waitFor(t, "#events li", `^[^|]* Replaced after a failure [^|]*Recorded by Ada: “spalled”$`)
	})
	v.feed(t, 2, atRest, alive)
	v.each(t, "the old life can be opened", func(t *testing.T, tab *browser) {
		tab.press(t, "#explanation a")
		tab.waitFor(t, "#verdict", `life 1 Replaced after a failure .* the usual .* ended critical.*: Learning`)
		tab.waitFor(t, "#kurtosis .label, #spectrum figcaption", `^Degrading\|Critical\|Baseline Channel 1, running`)
	})
	v.command(t, "reset", worn, "--undo", "--who", "Ada")
	v.each(t, "an undo brings back the alarm's reason, note and marker", func(t *testing.T, tab *browser) {
		tab.choose(t, "#choose-life", "")
		tab.waitFor(t, "#verdict",
			`Critical, stopped \(acknowledged\) .* 80% band.* Critical since .*`+regexp.QuoteMeta(ackWhy))
		tab.waitFor(t, "#kurtosis .label", `^Degrading\|Critical$`)
		if reason := tab.text(t, "#reason"); !strings.Contains(reason, "the usual") {
			t.Error(reason)
		}
	})
}

func (v *visit) byLinks(t *testing.T) {
	v.each(t, "a link to no bearing gives a notice", func(t *testing.T, tab *browser) {
		tab.eval(t, `location.hash = 'bearing=<b>none'`)
		tab.waitFor(t, "#unknown, h1", `^This gateway has no bearing “<b>none”[^|]*$`)
	})
	v.each(t, "Enter on a bearing keeps the focus", func(t *testing.T, tab *browser) {
		tab.do(t, chromedp.Focus(chromedp.CSS("nav a")), chromedp.KeyEvent("\r"))
		tab.waitFor(t, "h1", "^Critical")
		tab.wantTrue(t, `document.activeElement.matches('nav a[aria-current=true]')`)
	})
	v.each(t, "the channel and the range outlast a reload", func(t *testing.T, tab *browser) {
		tab.choose(t, "#choose-channel", "2")
		tab.choose(t, "#choose-hours", "24")
		tab.do(t, chromedp.Reload())
		tab.waitFor(t, "#spectrum figcaption", "Channel 2")
		tab.wantTrue(t, `[...document.querySelectorAll('select')].map(({ value }) => value).join() === ',24,2'`)
	})
}

// whileUnwatched checks that nothing which keeps a healthy bearing from being watched leaves it looking healthy.
func (v *visit) whileUnwatched(t *testing.T) {
	v.feed(t, 2, atRest, 0)
	v.desktop.waitFor(t, "nav small", `^Critical, stopped.*\|Sensor fault\|Sensor fault$`)
	v.desktop.eval(t, `window.dry = true`)
	v.desktop.waitFor(t, "nav small", `^Critical when last read\|No fresh reading`)
	v.daemon.stop(t, syscall.SIGKILL)
	v.each(t, "with no connection, one channel's charts do not pass for another's", func(t *testing.T, tab *browser) {
		tab.waitFor(t, "nav small", `^Critical when last read\|No connection\|No connection$`)
		tab.wantTrue(t, `document.querySelectorAll('#equipment [data-tone=healthy]').length === 0`)
		tab.press(t, "#downloads a")
		tab.waitFor(t, "#refusal", "cannot be downloaded: the gateway does not answer")
		tab.choose(t, "#choose-channel", "1")
		tab.waitFor(t, "#trouble, figure", `^[^|]* cannot be shown: the gateway does not answer\.$`)
	})
}
