package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"edged/internal/testkit"
)

const twoSlowBearings = `mqtt.broker = %q
source = { kind = "simulated", simulated.speedup = 10 }
bearing = [{ name = "a", channels = [1] }, { name = "b", channels = [2] }]
`

// guarded is a Mosquitto with settings and access rules that can be changed while it runs.
type guarded struct {
	*broker
	aclFile string
}

// newGuarded applies the rules to the gateway, and returns a subscriber that is free of them.
func newGuarded(t *testing.T, settings, rules string) (guarded, subscriber) {
	g := guarded{newBroker(t), filepath.Join(t.TempDir(), "acl")}
	g.set(t, settings, rules)
	return g, g.start(t).subscribe(t, "-u", "watcher")
}

func (g guarded) set(t *testing.T, settings, rules string) {
	testkit.WriteFile(t, g.aclFile, rules+"\ntopic write ready\nuser watcher\ntopic readwrite #\n")
	g.configure(fmt.Sprintf("%sacl_file %s\n%s", longQueue, g.aclFile, settings))
}

func (g guarded) reload(t *testing.T, settings, rules string) {
	g.set(t, settings, rules)
	testkit.WriteFile(t, g.Args[2], g.config)
	testkit.Check(t, g.Process.Signal(syscall.SIGHUP))
}

const allowAll = "topic readwrite #"

func waitForReading(t *testing.T, config string, seq float64) {
	t.Helper()
	waitForStatus(t, config, "readings", func(s status) bool {
		newest, _ := s.Bearings[0].Latest["seq"].(float64)
		return newest >= seq
	})
}

// wantReadings waits for so many, and wants them all from the first on, in order.
func (s subscriber) wantReadings(t *testing.T, gatewayAndBearing string, count int) {
	t.Helper()
	var all []reading
	testkit.Eventually(t, "the readings of "+gatewayAndBearing, func() bool {
		all = s.received(t, "edged/"+gatewayAndBearing+"/readings")
		return len(all) >= count
	})
	next := 1.0
	for _, r := range all {
		if r["seq"].(float64) > next {
			t.Fatalf("reading %v of %s came before %v", r["seq"], gatewayAndBearing, next)
		}
		next = max(next, r["seq"].(float64)+1)
	}
}

func TestWhatTheBrokerRefusesIsReportedAndKept(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ settings, rules, cause string }{
		"all topics": {"", "topic readwrite plant/#", "not authorized"},
		"one topic":  {"", allowAll + "\ntopic deny edged/rig/a/readings", "edged/rig/a/readings: not authorized"},
		"size":       {"message_size_limit 800", allowAll, "over its message size limit"},
		"write only": {"message_size_limit 800", "topic write edged/#", "over its message size limit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, sub := newGuarded(t, c.settings, c.rules)
			config := configWith(t, twoSlowBearings, b.url())
			tech := technician{t, config}
			testkit.WantText(t, edged(t, "check", "--config", config).fails(t), "FAIL  broker", c.cause)

			daemon := edged(t, "run", "--config", config)
			daemon.stderr.waitFor(t, c.cause)
			waitForReading(t, config, 20)
			testkit.WantText(t, tech.says("status"), c.cause)
			testkit.WantText(t, edged(t, "check", "--config", config).fails(t), "FAIL  broker", c.cause)
			site := siteIn(t, &daemon.stderr)
			testkit.WantText(t, site.get(t, "health"), c.cause)
			testkit.WantText(t, site.get(t, "metrics"), "edged_delivery_troubles 1\n")
			if name == "one topic" {
				sub.wantReadings(t, "rig/b", 20)
			}

			// What was refused outlasts a restart, and needs none to go out.
			daemon.stop(t, syscall.SIGTERM)
			daemon = edged(t, "run", "--config", config)
			daemon.stderr.waitFor(t, c.cause)
			waitForReading(t, config, 30)
			testkit.Check(t, daemon.Process.Signal(syscall.SIGSTOP)) // so that no burst straddles the change
			b.reload(t, "message_size_limit 4000", allowAll)
			b.stderr.waitFor(t, "Reloading config")
			testkit.Check(t, daemon.Process.Signal(syscall.SIGCONT))
			daemon.stderr.waitFor(t, "sound again")
			if log := daemon.stderr.String(); strings.Count(log, "impaired") > 2 {
				t.Errorf("it warns of each topic:\n%s", log)
			}
			sub.wantReadings(t, "rig/a", 40)
			sub.wantReadings(t, "rig/b", 40)
			waitForStatus(t, config, "an empty outbox", func(s status) bool { return s.Backlog == 0 })
		})
	}
}

func TestAWriteOnlyAccountWithTheDocumentedTopicsWorks(t *testing.T) {
	const rules = "topic write edged/rig/status\ntopic write edged/rig/+/latest\n" +
		"topic write edged/rig/+/readings\ntopic write edged/rig/+/events"
	inBothVersions(t, func(t *testing.T, f *front) {
		b, sub := newGuarded(t, "message_size_limit 1500", rules)
		f.noSubscriptions = f.only311
		config := configWith(t, twoSlowBearings, f.before(t, b.broker))
		verdict := map[bool]string{false: "ok    broker", true: "warn  broker"}[f.only311]
		testkit.WantText(t, technician{t, config}.says("check"), verdict)
		daemon := edged(t, "run", "--config", config)
		sub.wantReadings(t, "rig/a", 20)
		waitForStatus(t, config, "an empty outbox", func(s status) bool { return s.Backlog == 0 })
		testkit.WantText(t, technician{t, config}.says("status", "--json"), `"delivery_troubles":[]`)
		testkit.WantText(t, b.stderr.String(), " as edged-")
		if strings.Contains(daemon.stderr.String(), "impaired") {
			t.Errorf("it complains:\n%s", &daemon.stderr)
		}
	})
}

func TestAMessageOverThePacketLimitHoldsUpNoOther(t *testing.T) {
	inBothVersions(t, func(t *testing.T, f *front) {
		b, sub := newGuarded(t, "max_packet_size 2048", allowAll)
		config := configWith(t, twoSlowBearings+"mqtt.home_assistant = true", f.before(t, b.broker))
		daemon, tech := edged(t, "run", "--config", config), technician{t, config}
		sub.wantReadings(t, "rig/a", 5)
		daemon.stderr.waitFor(t, "homeassistant/device/edged__rig__a/config")

		long := strings.Repeat("ü", 1000)
		tech.says("reset", "a", "--remounted", "--why", long)
		tech.says("reset", "a", "--remounted", "--why", "short")
		sub.stdout.waitFor(t, `"why":"short"`)
		sub.wantReadings(t, "rig/a", len(sub.received(t, "edged/rig/a/readings"))+5)
		testkit.WantText(t, tech.says("status"), "refuses", "edged/rig/a/events")

		b.stop(t, syscall.SIGTERM)
		b.set(t, "", allowAll)
		testkit.Eventually(t, "a failed attempt", func() bool { return f.refused.Load() > 0 })
		testkit.Check(t, daemon.Process.Signal(syscall.SIGSTOP)) // until there is a subscriber
		sub = b.start(t).subscribe(t)
		testkit.Check(t, daemon.Process.Signal(syscall.SIGCONT))
		sub.stdout.waitFor(t, long)
		sub.stdout.waitFor(t, "homeassistant/device/edged__rig__b/config {")
	})
}

// clones starts two gateways from copies of one state folder, with these lines for their names.
func clones(t *testing.T, url string, names ...string) (daemons []*process, configs []string) {
	first := configWith(t, twoSlowBearings, "")
	original := edged(t, "run", "--config", first)
	waitForReading(t, first, 1)
	original.stop(t, syscall.SIGTERM)
	for _, name := range names {
		config := configWith(t, twoSlowBearings, url)
		testkit.WriteFile(t, config, strings.Replace(testkit.ReadFile(t, config), "gateway = 'rig'", name, 1))
		state := os.DirFS(filepath.Join(filepath.Dir(first), "state"))
		testkit.Check(t, os.CopyFS(stateOf(config), state))
		daemons, configs = append(daemons, edged(t, "run", "--config", config)), append(configs, config)
	}
	for i, config := range configs {
		waitForReading(t, config, 30)
		daemons[i].stderr.waitFor(t, "Connected to")
		if log := daemons[i].stderr.String(); strings.Count(log, "Connected to") != 1 {
			t.Fatalf("want one connection in:\n%s", log)
		}
	}
	return daemons, configs
}

func TestClonesUnderTwoNamesKeepApart(t *testing.T) {
	inBothVersions(t, func(t *testing.T, f *front) {
		b := newBroker(t).start(t)
		sub := b.subscribe(t)
		daemons, _ := clones(t, f.before(t, b), "gateway = 'one'", "gateway = 'two'")
		sub.stdout.waitFor(t, "edged/one/a/readings")
		sub.stdout.waitFor(t, "edged/two/a/readings")
		if log := daemons[0].stderr.String() + daemons[1].stderr.String(); strings.Contains(log, "another gateway") {
			t.Errorf("a false report:\n%s", log)
		}
	})
}

func TestClonesUnderOneNameAreReported(t *testing.T) {
	inBothVersions(t, func(t *testing.T, f *front) {
		b := newBroker(t).start(t)
		sub := b.subscribe(t)
		daemons, configs := clones(t, f.before(t, b), "", "")
		for i, daemon := range daemons {
			daemon.stderr.waitFor(t, "another gateway publishes as")
			testkit.WantText(t, technician{t, configs[i]}.says("status"), "Give each its own `gateway`")
		}

		// The one that stays is not left "offline".
		daemons[0].stop(t, syscall.SIGTERM)
		testkit.Eventually(t, "online", func() bool {
			_, after, _ := strings.Cut(sub.stdout.String(), "/status offline")
			return strings.Contains(after, "/status online")
		})
	})
}

func TestThePaceAdaptsToARateLimit(t *testing.T) {
	inBothVersions(t, func(t *testing.T, f *front) {
		const count = 600
		f.perSecond = 100
		b := newBroker(t)
		config := configWith(t, fedSource+`mqtt.broker = %q
bearing = [{ name = "a", channels = [1] }]`, f.before(t, b))
		daemon := startFed(t, config)
		daemon.feed(count)
		daemon.stop(t, syscall.SIGTERM)

		sub := b.start(t).subscribe(t)
		began := time.Now()
		daemon.restart()
		waitForStatus(t, config, "an empty outbox", func(s status) bool { return s.Backlog == 0 })
		daemon.stop(t, syscall.SIGTERM)
		if log := daemon.stderr.String(); strings.Contains(log, "broke off") || strings.Contains(log, "impaired") {
			t.Fatalf("the link did not last:\n%s", log)
		}
		sub.stdout.waitFor(t, "edged/rig/status offline")
		var got []float64
		for _, r := range sub.received(t, "edged/rig/a/readings") {
			got = append(got, r["seq"].(float64))
		}
		slices.Sort(got)
		// Five cuts are enough, and one more for each minute in which the pace grows back. Each loses a burst at most.
		cuts := 5 + int64(time.Since(began).Minutes())
		if len(slices.Compact(got)) != count || f.discarded.Load() > cuts*16 {
			t.Errorf("%d of %d readings came, and %d messages were discarded", len(got), count, f.discarded.Load())
		}
	})
}

func TestAHugeRetainedSpeedCostsNeitherMemoryNorDelivery(t *testing.T) {
	const hugeMB = 60
	inBothVersions(t, func(t *testing.T, f *front) {
		b, huge := newBroker(t).start(t), filepath.Join(t.TempDir(), "huge")
		testkit.WriteFile(t, huge, "")
		testkit.Check(t, os.Truncate(huge, hugeMB*1e6))
		sub := subscriberOf(b.client(t, "mosquitto_sub", "-v", "-t", "edged/#"))
		config := configWith(t, `mqtt.broker = %q
source = { kind = "simulated", simulated.speedup = 10 }
bearing = [
	{ name = "a", channels = [1], speed_topic = "rpm" },
	{ name = "b", channels = [2], speed_topic = "rpm2" },
]`, f.before(t, b))
		delivered := func() {
			sub.stdout.waitFor(t, "edged/rig/a/readings")
			before := len(sub.received(t, "edged/rig/a/readings"))
			testkit.Eventually(t, "more", func() bool {
				return len(sub.received(t, "edged/rig/a/readings")) > before+10
			})
		}
		daemon := edged(t, "run", "--config", config)
		delivered()
		usual := daemon.procValue(t, "status", "VmHWM") / 1000
		daemon.stop(t, syscall.SIGTERM)

		b.client(t, "mosquitto_pub", "-t", "rpm", "-r", "-f", huge).succeeds(t)
		b.client(t, "mosquitto_pub", "-t", "rpm2", "-r", "-m", "fast").succeeds(t)
		daemon = edged(t, "run", "--config", config)
		daemon.stderr.waitFor(t, `"rpm2" has "fast"`)
		delivered()
		if peak := daemon.procValue(t, "status", "VmHWM") / 1000; peak > usual+hugeMB/2 {
			t.Errorf("it took %.0f MB, against the usual %.0f", peak, usual)
		}
	})
}
