package testkit

import (
	"flag"
	"strings"
	"testing"
	"time"
)

// WantError fails unless err's text has each of the parts.
func WantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", parts)
	}
	WantText(t, err.Error(), parts...)
}

// WantText fails unless text has each of the parts.
func WantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// WaitLimit only ends a hung test, and measures nothing. It is a quarter of `go test -timeout`.
func WaitLimit() time.Duration {
	const least = 90 * time.Second
	timeout := flag.Lookup("test.timeout").Value.(flag.Getter).Get().(time.Duration)
	return max(timeout/4, least)
}

// Eventually waits for something that another process or goroutine does. That must be a state
// which lasts or keeps coming back: one that passes can fall between two looks.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	const shortestPause, longestPause = 2 * time.Millisecond, 200 * time.Millisecond
	for began := time.Now(); !done(); {
		waited := time.Since(began)
		if waited > WaitLimit() {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(min(shortestPause+waited/8, longestPause))
	}
}
