package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"edged/internal/testkit"
)

// browser is a tab of a headless Chromium.
type browser struct {
	ctx     context.Context
	console output
	// touch is true if it is worked with a finger.
	touch bool
}

func newBrowser(t *testing.T) *browser {
	path, err := exec.LookPath("chromium")
	testkit.Check(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(testkit.WaitLimit()),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(cancel)
	return newTab(ctx, t)
}

func newTab(parent context.Context, t *testing.T) *browser {
	ctx, cancel := chromedp.NewContext(parent)
	t.Cleanup(cancel)
	b := &browser{ctx: ctx}
	messages := chromedp.Console(b.ctx)
	go func() {
		for message, err := range messages {
			if err == nil {
				fmt.Fprintln(&b.console, message, message.URL)
			}
		}
	}()
	return b
}

func (b *browser) do(t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	testkit.Check(t, chromedp.Do(b.ctx, steps...))
}

// eval returns the value of some JavaScript, as text.
func (b *browser) eval(t *testing.T, script string) string {
	t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[any](script, chromedp.EvalAwaitPromise))
	testkit.Check(t, err)
	return fmt.Sprint(value)
}

// text returns all that is written in the elements that a selector finds.
func (b *browser) text(t *testing.T, selector string) string {
	t.Helper()
	return b.eval(t, fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent).join('|')`, selector))
}

// seen is text, but only of what a user can see.
func (b *browser) seen(t *testing.T, selector string) string {
	t.Helper()
	return b.eval(t, fmt.Sprintf(`[...document.querySelectorAll(%q)]
		.filter((e) => e.checkVisibility({ visibilityProperty: true }))
		.map((e) => (e.innerText ?? e.textContent).replace(/\s+/g, ' ')).join('|')`, selector))
}

// waitFor waits until a regular expression matches what is seen.
func (b *browser) waitFor(t *testing.T, selector, pattern string) {
	t.Helper()
	last, found := "", false
	defer func() {
		if !found {
			t.Logf("%s shows %q. In the console:\n%s", selector, last, &b.console)
		}
	}()
	testkit.Eventually(t, pattern+" in "+selector, func() bool {
		last = b.seen(t, selector)
		found = regexp.MustCompile(pattern).MatchString(last)
		return found
	})
}

// wantTrue waits for claims in JavaScript to hold, since a page is drawn in steps.
func (b *browser) wantTrue(t *testing.T, claims ...string) {
	t.Helper()
	for _, claim := range claims {
		testkit.Eventually(t, claim, func() bool { return b.eval(t, claim) == "true" })
	}
}

// wantTexts waits likewise for texts, by the selectors of their elements.
func (b *browser) wantTexts(t *testing.T, wanted map[string][]string) {
	t.Helper()
	for selector, parts := range wanted {
		for _, part := range parts {
			shown := func() bool { return strings.Contains(b.text(t, selector), part) }
			testkit.Eventually(t, part+" in "+selector, shown)
		}
	}
}

// box is where an element lies in the window.
type box struct{ X, Y, Width, Height float64 }

// reveal scrolls to the first element that a selector finds.
func (b *browser) reveal(t *testing.T, selector string) box {
	t.Helper()
	found, err := chromedp.Run(b.ctx, chromedp.Evaluate[box](fmt.Sprintf(`{
		const element = document.querySelector(%q);
		element.scrollIntoView({ block: 'center' });
		const { x: X, y: Y, width: Width, height: Height } = element.getBoundingClientRect();
		({ X, Y, Width, Height })
	}`, selector)))
	testkit.Check(t, err)
	return found
}

func (b *browser) pressAt(t *testing.T, x, y float64) {
	t.Helper()
	if b.touch {
		b.do(t, chromedp.TapXY(x, y))
	} else {
		b.do(t, chromedp.MouseClickXY(x, y))
	}
}

// press goes by the element and not by its place, which a new reading may change.
func (b *browser) press(t *testing.T, selector string) {
	t.Helper()
	b.eval(t, fmt.Sprintf(`document.querySelector(%q).click()`, selector))
}

// drag goes across an element, from one share of its width to another.
func (b *browser) drag(t *testing.T, selector string, from, to float64) {
	t.Helper()
	at := b.reveal(t, selector)
	fromX, toX, y := at.X+from*at.Width, at.X+to*at.Width, at.Y+at.Height/2
	if !b.touch {
		b.do(t, chromedp.DragAndDropXY(fromX, y, toX, y, 2))
		return
	}
	for _, touch := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: fromX, Y: y}}},
		{Type: "touchMove", TouchPoints: []*input.TouchPoint{{X: toX, Y: y}}},
		{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, touch)
		testkit.Check(t, err)
	}
}

// choose picks an option of a list.
func (b *browser) choose(t *testing.T, selector, value string) {
	t.Helper()
	b.eval(t, fmt.Sprintf(`Object.assign(document.querySelector(%q), { value: %q }).dispatchEvent(new Event('change'))`,
		selector, value))
}

// screens are a desktop's and a phone's, in one Chromium.
type screens struct{ desktop, phone *browser }

func newScreens(t *testing.T) screens {
	desktop := newBrowser(t)
	desktop.do(t, chromedp.EmulateViewport(1200, 800))
	phone := newTab(desktop.ctx, t)
	phone.do(t, chromedp.EmulateViewport(375, 667, chromedp.EmulateMobile, chromedp.EmulateTouch))
	phone.touch = true
	return screens{desktop, phone}
}

func (s screens) open(t *testing.T, address string) {
	t.Helper()
	for _, tab := range []*browser{s.desktop, s.phone} {
		tab.do(t, chromedp.Navigate(address))
	}
}

// each is a subtest on both. With `go test -artifacts`, it leaves their screenshots.
func (s screens) each(t *testing.T, name string, test func(*testing.T, *browser)) {
	t.Helper()
	for screen, tab := range map[string]*browser{"desktop": s.desktop, "phone": s.phone} {
		passed := t.Run(name+" on a "+screen, func(t *testing.T) {
			test(t, tab)
			tab.wantTrue(t, fitsItsWidth, hasNoStrayValue)
			if flag.Lookup("test.artifacts").Value.String() == "true" {
				picture, err := chromedp.Run(tab.ctx, chromedp.FullScreenshot(100))
				testkit.Check(t, err)
				testkit.WriteFile(t, filepath.Join(t.ArtifactDir(), "page.png"), string(picture))
			}
		})
		if !passed {
			t.FailNow() // the steps build on each other
		}
	}
}

func (s screens) wantQuietConsoles(t *testing.T) {
	t.Helper()
	for message := range strings.Lines(s.desktop.console.String() + s.phone.console.String()) {
		// A slow gateway asks one of two screens to try again, which it does.
		if !strings.Contains(message, "503 (Service Unavailable)") {
			t.Error("in the console:", message)
		}
	}
}

// Claims about any page or report.
const (
	fitsItsWidth    = `document.documentElement.scrollWidth <= document.documentElement.clientWidth`
	hasNoStrayValue = `!/NaN|undefined|Infinity/.test(document.querySelector('main').innerHTML)`
	// labelsAreClear is true if there are labels, and each lies above its curves, inside its chart and on no other.
	labelsAreClear = `document.querySelectorAll('text.label').length > 0 &&
	[...document.querySelectorAll('.plot')].every((plot) => {
		const boxes = [...plot.querySelectorAll('text.label')].map((label) => label.getBoundingClientRect());
		const [whole, area] = [plot, plot.querySelector('.u-over')].map((e) => e.getBoundingClientRect());
		return boxes.every((box, i) => box.top >= whole.top && box.bottom <= area.top &&
			box.left >= (i > 0 ? boxes[i - 1].right : whole.left) && box.right <= whole.right);
	})`
)
