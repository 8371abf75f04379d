package testkit

import (
	"strings"
	"testing"
)

// Table logs measured figures for cmd/evidence. The header and each row are cells joined by " | ".
func Table(t testing.TB, name, header string, rows ...string) {
	t.Helper()
	rule := strings.Repeat("|---", strings.Count(header, " | ")+1)
	t.Logf("\n<!-- table %s -->\n| %s |\n%s|\n| %s |\n<!-- end -->", name, header, rule, strings.Join(rows, " |\n| "))
}
