package main

import (
	"os/exec"
	"strings"
	"testing"

	"edged/internal/testkit"
)

func TestPackagesKnowOnlyWhatTheDesignAllows(t *testing.T) {
	for pkg, strangers := range map[string][]string{
		"edged/cmd/edged":         {"edged/internal/training/", "github.com/gomlx/", "github.com/nats-io/"},
		"edged/internal/config":   {"edged/internal/store", "edged/internal/gateway"},
		"edged/internal/page":     {"edged/internal/gateway", "edged/internal/eventlog"},
		"edged/internal/report":   {"edged/internal/gateway", "edged/internal/eventlog"},
		"edged/internal/waveform": {"edged/publish", "edged/internal/store"},
	} {
		deps, err := exec.Command("go", "list", "-deps", pkg).Output()
		testkit.Check(t, err)
		for _, stranger := range strangers {
			if strings.Contains(string(deps), "\n"+stranger) {
				t.Errorf("%s depends on %s", pkg, stranger)
			}
		}
	}
}
