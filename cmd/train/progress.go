package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// showProgress draws a bar with the time left on standard error.
func showProgress(task string, total int) (done func(steps int)) {
	redraw := 100 * time.Millisecond
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		redraw = 10 * time.Second // a log file keeps every drawing
	}
	bar := progressbar.NewOptions(total,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(fmt.Sprintf("%-30s", task)),
		progressbar.OptionSetWidth(20),
		progressbar.OptionSetRenderBlankState(true), // the first percent of a long training may take hours
		progressbar.OptionThrottle(redraw),
		progressbar.OptionShowElapsedTimeOnFinish(),
		progressbar.OptionOnCompletion(func() { fmt.Fprintln(os.Stderr) }))
	return func(steps int) { _ = bar.Add(steps) }
}
