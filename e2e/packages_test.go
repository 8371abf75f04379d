package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"edged/internal/testkit"
)

var packages = flag.Bool("packages", false, "test the packages in dist/, as `make test-packages` does")

// deb returns the path of a package that `make deb` has built.
func deb(t *testing.T, name, arch string) string {
	t.Helper()
	if !*packages {
		t.Skip("see `make test-packages`")
	}
	paths, err := filepath.Glob(testkit.Root("dist", name+"_*_"+arch+".deb"))
	if err != nil || len(paths) != 1 {
		t.Fatalf("want one package for %s, got %v", arch, paths)
	}
	return paths[0]
}

// throwaway starts a script in a copy of this system that ends with it. With its
// own /run, it cannot reach a systemd that is running here.
const throwaway = `set -eux
mount -t tmpfs none /run
for dir in etc usr var; do
	mkdir -p /run/upper/$dir /run/work/$dir
	mount -t overlay none -o lowerdir=/$dir,upperdir=/run/upper/$dir,workdir=/run/work/$dir /$dir
done
cd /run
as_service() {
	install -d -o edged -g edged /var/lib/edged
	env -i PATH=/usr/local/bin:/usr/bin setpriv --reuid edged --regid edged --clear-groups "$@"
}
configure() {
	sed -i 's/^#kind = "ads131m04"/kind = "ads131m04"\nemulated = true\nsimulated = { life = "15m", speedup = inf }/
		s/^#gain/gain/
		s|^#broker.*|broker = "'"$BROKER"'"|
		s/^#gateway.*/gateway = "rig"\nsnapshot = "1s"/' /etc/edged/edged.toml
}
`

// wantTheMainJob runs a script that must watch an emulated life, and returns its output.
func wantTheMainJob(t *testing.T, script string, args ...string) string {
	b := newBroker(t).start(t)
	sub := b.subscribe(t)
	p := prepare(t, "unshare", append([]string{"--mount", "sh", "-c", throwaway + script, "sh"}, args...)...)
	p.Env = append(os.Environ(), "BROKER="+b.url(), "CHECKOUT="+testkit.Root(), "DEBIAN_FRONTEND=noninteractive")
	p.start(t).succeeds(t)
	sub.stdout.waitFor(t, "edged/rig/status offline")
	readings := withoutRepeats(t, sub.received(t, "edged/rig/slewing/readings"))
	stages := valuesOf(readings, "stage")
	if stages != "learning healthy degrading critical" || readings[500]["rul_hiwsan"] == nil {
		t.Errorf("stages %s; %v", stages, readings[500])
	}
	return p.stdout.String()
}

func TestPackageInstallsRunsAndUpgrades(t *testing.T) {
	output := wantTheMainJob(t, `cp "$1" edged.deb; cp "$2" train.deb
mount -t tmpfs none "$CHECKOUT"
dpkg -i edged.deb
test ! -e /usr/bin/train
systemctl is-enabled edged
systemd-analyze verify edged.service >verified 2>&1; cat verified; test ! -s verified
systemd-analyze security --offline=true --threshold=25 /usr/lib/systemd/system/edged.service | tail -n 1
configure
as_service edged check
as_service edged run
sha256sum /etc/edged/edged.toml /var/lib/edged/edged.db >kept

dpkg-deb -R edged.deb newer; sed -i 's/^Version: /&9:/' newer/DEBIAN/control; dpkg-deb -Znone -b newer
dpkg -i newer.deb train.deb
sha256sum -c kept
stat -c 'config: %a %U %G' /etc/edged/edged.toml
as_service edged run 2>&1
train version
dpkg --purge edged edged-train
test ! -e /usr/lib/edged -a ! -e /etc/edged -a -s /var/lib/edged/edged.db`,
		deb(t, "edged", runtime.GOARCH), deb(t, "edged-train", runtime.GOARCH))
	testkit.WantText(t, output, "ok    models", "/usr/lib/edged/models/default", "config: 640 root edged",
		"resuming after reading 8", "\ntrain ", "history is kept")
	t.Log(regexp.MustCompile(`Overall exposure.*`).FindString(output))
}

func TestPackagelessInstallFromAClone(t *testing.T) {
	deb(t, "edged", runtime.GOARCH)
	if _, err := os.Stat(testkit.Root(".git")); err != nil {
		t.Skip("this is not a git checkout, so it cannot be cloned")
	}
	output := wantTheMainJob(t, `git clone -q "file://$CHECKOUT" clone
make -C clone install
configure
make -C clone install
make -C clone install PREFIX=/run/elsewhere
rm -rf clone
mount -t tmpfs none "$CHECKOUT"
systemd-analyze verify edged.service
as_service edged run
/run/elsewhere/bin/edged check`)
	testkit.WantText(t, output, "sudo edged check", "No service was set up", "/run/elsewhere/lib/edged/models/default")
}

// piCPUInfo is what ONNX Runtime reads to learn the processor: a Pi 4's Cortex-A72.
const piCPUInfo = "processor\t: %d\nFeatures\t: fp asimd evtstrm crc32 cpuid\n" +
	"CPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n"

var channelKey = regexp.MustCompile(`^ch\d+_`)

func TestPackageForArm64AgreesUnderEmulation(t *testing.T) {
	root := t.TempDir()
	extract := prepare(t, "dpkg-deb", "-x", deb(t, "edged", "arm64"), root)
	extract.Env = os.Environ()
	extract.start(t).succeeds(t)
	testkit.Check(t, os.Symlink("/usr/aarch64-linux-gnu/lib", filepath.Join(root, "lib")))
	var cores string
	for core := range 4 {
		cores += fmt.Sprintf(piCPUInfo, core)
	}
	testkit.WriteFile(t, filepath.Join(root, "proc", "cpuinfo"), cores)
	for _, list := range []string{"possible", "present"} {
		testkit.WriteFile(t, filepath.Join(root, "sys/devices/system/cpu", list), "0-3\n")
	}

	for name, args := range map[string]func(*testing.T) []string{
		"simulated": func(t *testing.T) []string { return []string{simulatedRecording(t, 6, 600), "--rate", "2000"} },
		"Bearing1_3": func(t *testing.T) []string {
			return []string{testkit.Data(t, "pronostia/Full_Test_Set/Bearing1_3")}
		},
	} {
		t.Run(name, func(t *testing.T) {
			args := args(t)
			qemu := []string{"-cpu", "cortex-a72", "-L", root, filepath.Join(root, "usr/bin/edged"), "replay"}
			emulated := launch(t, "qemu-aarch64-static", append(qemu, args...)...)
			want, got, worst := replay(t, args...), parseReadings(t, emulated.printed(t)), 0.0
			approximate := []string{"hi", "hi_threshold", "hi_encoder", "rul_hiwsan", "rul_ash", "rms_g",
				"rul_hours", "rul_hours_low", "rul_hours_high", "level_ratio", "kurtosis", "speed_ratio"}
			// A rounded figure may fall on either side of its last digit.
			rounded := slices.DeleteFunc(slices.Collect(maps.Keys(want[0])), func(key string) bool {
				return !channelKey.MatchString(key)
			})
			wantSame(t, got, want, slices.Concat(approximate, rounded)...)
			for i := range want {
				for _, key := range rounded {
					if got[i][key] != want[i][key] &&
						!(math.Abs(got[i][key].(float64)/want[i][key].(float64)-1) <= 1.001e-3) {
						t.Errorf("reading %d: %s is %v, want %v", i+1, key, got[i][key], want[i][key])
					}
				}
				for _, key := range approximate {
					if want[i][key] != nil || got[i][key] != nil {
						worst = max(worst, math.Abs(got[i][key].(float64)-want[i][key].(float64)))
					}
				}
			}
			t.Logf("%d readings differ by at most %.1g", len(got), worst)
			if !(worst <= 1e-4) {
				t.Error("want 1e-4")
			}
		})
	}
}
