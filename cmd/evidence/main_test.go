package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"edged/internal/testkit"
)

func TestOnlyTheNamedTableIsReplaced(t *testing.T) {
	const kept = "Method.\n\n<!-- table speed-long -->\n| old |\n<!-- end -->\n\n"
	folder := t.TempDir()
	page := filepath.Join(folder, "speed.md")
	testkit.Check(t, os.WriteFile(page, []byte(kept+"<!-- table speed -->\n| old |\n<!-- end -->\nAfter.\n"), 0o644))

	const printed = "x_test.go:9:\n    <!-- table speed -->\n    | $1 |\n    <!-- end -->\nPASS\n"
	var passed strings.Builder
	testkit.Check(t, run(strings.NewReader(printed), &passed, folder))
	got, err := os.ReadFile(page)
	testkit.Check(t, err)
	if want := kept + "<!-- table speed -->\n| $1 |\n<!-- end -->\nAfter.\n"; string(got) != want {
		t.Errorf("the page is\n%s", got)
	}
	if passed.String() != printed {
		t.Errorf("it passed on %q", passed.String())
	}

	err = run(strings.NewReader("<!-- table typo -->\n<!-- end -->"), &passed, folder)
	if err == nil || !strings.Contains(err.Error(), "typo") {
		t.Errorf("a table without a page gave %v", err)
	}
}
