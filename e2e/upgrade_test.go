package e2e

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"edged/internal/testkit"
)

var release = flag.String("release", "", "the release to upgrade from, as `make test-packages` builds it")

// releasedDeb returns the package of the last release.
func releasedDeb(t *testing.T) string {
	t.Helper()
	paths, _ := filepath.Glob(testkit.Root(".cache", "release-"+*release, "dist", "edged_*_"+runtime.GOARCH+".deb"))
	if len(paths) == 0 {
		t.Skip("the last release has not been built: see `make test-packages`, which needs the repository's history")
	}
	return paths[0]
}

func TestPackageUpgradesFromTheLastRelease(t *testing.T) {
	output := wantTheMainJob(t, `cp "$1" released.deb; cp "$2" edged.deb
mount -t tmpfs none "$CHECKOUT"
dpkg -i released.deb
configure
cp -r /usr/lib/edged/models/default /etc/edged/bundle
sed -i '1i models = "bundle"' /etc/edged/edged.toml
sed -i 's/speedup = inf/speedup = 100/' /etc/edged/edged.toml
as_service sh -c 'edged run --stay &
	until edged status | grep -Eq "slewing: (healthy|degrading|critical)"; do kill -0 $! && sleep 0.05 || exit; done
	kill $!; wait'
sed -i 's/speedup = 100/speedup = inf/' /etc/edged/edged.toml
cp /usr/bin/edged released

dpkg --force-confold -i edged.deb
if cmp -s released /usr/bin/edged; then exit 1; fi
as_service edged check
as_service edged run 2>&1
if as_service ./released run 2>&1; then exit 1; fi`, releasedDeb(t), deb(t, "edged", runtime.GOARCH))
	testkit.WantText(t, output, "ok    store", "/etc/edged/bundle gives its recorded answers", "resuming after reading",
		"install a newer one")
}

// This is the promise that a worn bearing's history outlasts every upgrade.
func TestPackageGoesOnWithAWornRealBearing(t *testing.T) {
	releasedDeb(t)
	const left = 680
	ims, state, old := testkit.Data(t, "ims/2nd_test"), t.TempDir(), releaseBinary(*release, "edged")
	replayed := func(program, folder string, flags ...string) []reading {
		args := append([]string{"replay", folder, "--channels", "1"}, flags...)
		return parseReadings(t, launch(t, program, args...).printed(t))
	}
	before := replayed(old, firstFiles(t, ims, left), "--state", state)
	if stage := before[left-1]["stage"]; stage != "degrading" {
		t.Fatalf("the release left it %s", stage)
	}
	after, whole := replayed(binary("edged"), ims, "--state", state), replayed(old, ims)
	if stages := valuesOf(after, "stage"); stages != "degrading critical" || len(after) != len(whole)-left {
		t.Fatalf("%d more readings: %s", len(after), stages)
	}
	for i, r := range after {
		want := whole[left+i]
		wantGolden(t, []reading{r}, []reading{{
			"seq": want["seq"], "life": 1.0, "stream": before[0]["stream"],
			"running_hours": want["running_hours"], "onset_hours": want["onset_hours"],
		}})
		// Today's HI need not wait for a sudden change to last, so it can run ahead for a while.
		if hi, known := want["hi"].(float64); known && math.Abs(r["hi"].(float64)-hi) > min(0.001*float64(i+1), 0.06) {
			t.Fatalf("seq %v: the HI is %v, want about %v", r["seq"], r["hi"], hi)
		}
	}

	query := prepare(t, "sqlite3", filepath.Join(state, "edged.db"), "SELECT reading FROM history ORDER BY seq")
	query.Env = os.Environ()
	wantSame(t, parseReadings(t, query.start(t).printed(t)), append(before, after...))
}
