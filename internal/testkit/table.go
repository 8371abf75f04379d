package testkit

import (
	"slices"
	"strings"
	"testing"
)

// Table logs measured figures for cmd/evidence. The header and each row are cells joined by " | ".
func Table(t testing.TB, name, header string, rows ...string) {
	t.Helper()
	rule := strings.Repeat("|---", strings.Count(header, " | ")+1)
	t.Logf("\n<!-- table %s -->\n| %s |\n%s|\n| %s |\n<!-- end -->", name, header, rule, strings.Join(rows, " |\n| "))
}

// Tabulate runs a parallel subtest for each case, and then logs a Table. A row is a case's name and what it returned.
func Tabulate(t *testing.T, name, header string, cases []string, measure func(t *testing.T, name string) string) {
	rows := make([]string, len(cases))
	t.Cleanup(func() {
		// A case that failed, was skipped or was not picked would leave a hole in the page.
		if !t.Failed() && !slices.Contains(rows, "") {
			Table(t, name, header, rows...)
		}
	})
	for i, name := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rows[i] = name + " | " + measure(t, name)
		})
	}
}
