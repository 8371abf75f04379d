package e2e

import (
	"io"
	"math"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"edged/internal/testkit"
)

// output collects text, for reading while more comes.
type output struct {
	// file is what a process writes to. Unlike a pipe, it never holds the process up,
	// and has all that was written before any effect that the test has seen.
	file *os.File

	mu     sync.Mutex // guards the rest
	text   strings.Builder
	copied int64
}

// open returns the file, which lies in memory.
func (o *output) open(t testing.TB) *os.File {
	fd, err := unix.MemfdCreate("output", unix.MFD_CLOEXEC)
	testkit.Check(t, err)
	o.file = os.NewFile(uintptr(fd), "output")
	// A process's children would otherwise write over each other.
	_, err = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_APPEND)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = o.file.Close() })
	return o.file
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.file != nil {
		count, _ := io.Copy(&o.text, io.NewSectionReader(o.file, o.copied, math.MaxInt32)) // until the test ends
		o.copied += count
	}
	return o.text.String()
}

func (o *output) waitFor(t testing.TB, text string) {
	t.Helper()
	found := false
	defer func() {
		if !found {
			t.Logf("The output ends with:\n%s", o.tail())
		}
	}()
	testkit.Eventually(t, text, func() bool { return strings.Contains(o.String(), text) })
	found = true
}

func (o *output) tail() string {
	const length = 3000
	text := o.String()
	return text[max(len(text)-length, 0):]
}
