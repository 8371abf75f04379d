package diagnosis

import (
	"flag"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"edged/dsp"
)

var whole = flag.Bool("detection", false, "run the long form of the test on noise")

var (
	slewing = Mechanics{RPM: 30, Rollers: 61, RollerMM: 12, PitchMM: 234, ContactAngleDeg: 45, GearTeeth: 78,
		PinionTeeth: 18, DriveHz: []float64{17}}
	ims = Mechanics{RPM: 2000, Rollers: 16, RollerMM: 8.4, PitchMM: 71.5, ContactAngleDeg: 15.17}
	// An SKF 6205.
	motorEnd = Mechanics{RPM: 1797, Rollers: 9, RollerMM: 7.94, PitchMM: 39.04}
)

func TestFrequenciesAreThePublishedOnes(t *testing.T) {
	f, motor, turned := slewing.At(30), motorEnd.At(60), slewing
	turned.OuterRingTurns = true
	for _, pair := range [][2]float64{
		{f.Cage, 0.241}, {f.Roller, 2 * 4.87}, {f.OuterRace, 14.70}, {f.InnerRace, 15.80}, {f.Mesh, 39},
		{f.Pinion, 2.167},
		{turned.At(30).Cage, 0.259}, {ims.At(2000).OuterRace, 236.4},
		{motor.InnerRace, 5.4152}, {motor.OuterRace, 3.5848}, {motor.Cage, 0.39828}, {motor.Roller, 4.7135},
	} {
		if math.Abs(pair[0]/pair[1]-1) > 1e-3 {
			t.Errorf("%g Hz, want %g", pair[0], pair[1])
		}
	}
}

// train is a series of impacts that ring a resonance. It shares nothing with the simulated rig.
type train struct {
	hz, g float64
	// loadHz is the rate at which they go through a load zone of half the ring, or 0.
	loadHz float64
}

// hear returns the envelope of trains in noise of 1 g. Each period is up to 1% off, and that adds up.
func hear(m Mechanics, seed uint64, trains ...train) []*dsp.EnvelopeSpectrum {
	rateHz, seconds := 20_000.0, 1.0
	if m.RPM < 100 {
		rateHz, seconds = 2000, 50
	}
	rng, samples := rand.New(rand.NewPCG(seed, 0)), make([]float64, int(rateHz*seconds))
	for i := range samples {
		samples[i] = rng.NormFloat64()
	}
	ringHz := rateHz * (0.17 + 0.25*rng.Float64())
	for _, tr := range trains {
		for at := rng.Float64() / tr.hz; at < seconds; at += (0.99 + 0.02*rng.Float64()) / tr.hz {
			force := tr.g * max(math.Cos(2*math.Pi*tr.loadHz*at), 0)
			for i := int(at*rateHz) + 1; i < min(int(at*rateHz)+60, len(samples)); i++ {
				since := float64(i)/rateHz - at
				samples[i] += force * math.Exp(-since*rateHz/10) * math.Sin(2*math.Pi*ringHz*since)
			}
		}
	}
	return demodulate(m, rateHz, samples)
}

func demodulate(m Mechanics, rateHz float64, samples []float64) []*dsp.EnvelopeSpectrum {
	d := dsp.NewDemodulator(m.Demodulation(rateHz, len(samples), false))
	d.Add(samples)
	return d.Spectra()
}

// quietG is an RMS against which any defect is loud.
const quietG = 1e-9

// name returns the fault after snapshots of the trains, during an alarm.
func name(m Mechanics, seed uint64, trains ...train) Part {
	var s State
	for i := range uint64(10) {
		s.Add(m.Detect(hear(m, 100*seed+i, trains...), m.RPM), Circumstances{RMS: quietG, Alarmed: true})
	}
	return s.Fault
}

func TestEachPartIsNamedDespiteSlip(t *testing.T) {
	for _, m := range []Mechanics{slewing, ims, motorEnd} {
		for seed, slipped := range []float64{0.982, 1.018} {
			f := m.At(m.RPM * slipped)
			for want, tr := range map[Part]train{
				OuterRace: {f.OuterRace, 8, 0}, InnerRace: {f.InnerRace, 12, f.Rotation},
				Roller: {f.Roller, 12, f.Cage},
			} {
				if got := name(m, uint64(seed), tr); got != want {
					t.Errorf("%d rollers at %g of the speed: %q, want %s", m.Rollers, slipped, got, want)
				}
			}
		}
	}
}

func TestAResonanceFarBelowTheNyquistFrequencyIsHeard(t *testing.T) {
	const rateHz, ringHz, ringSeconds = 96_000, 2000, 0.0005
	hz, rng := motorEnd.At(motorEnd.RPM).OuterRace, rand.New(rand.NewPCG(1, 4))
	samples := make([]float64, 2*rateHz)
	for i := range samples {
		since := math.Mod(float64(i)/rateHz, 1/hz)
		samples[i] = rng.NormFloat64() + 1.5*math.Exp(-since/ringSeconds)*math.Sin(2*math.Pi*ringHz*since)
	}
	first := motorEnd.Detect(demodulate(motorEnd, rateHz, samples), motorEnd.RPM)[0]
	if band := first.Found.Spectrum.Passband; !first.Damaged() || first.Part != OuterRace || band.FromHz < lowBandHz/2 {
		t.Errorf("%s with a depth of %.2f in %+v", first.Part, first.Found.Depth(), band)
	}
}

func TestSidebandsTellARollerFromARaceAtTheSameFrequency(t *testing.T) {
	for race, rollers := range map[Part]int{InnerRace: 8, OuterRace: 12} {
		m := Mechanics{RPM: 1700, Rollers: rollers, RollerMM: 8, PitchMM: 40}
		f := m.At(m.RPM)
		loadHz := map[Part]float64{InnerRace: f.Rotation, OuterRace: 0, Roller: f.Cage}
		for _, want := range []Part{race, Roller} {
			if got := name(m, 1, train{f.Roller, 12, loadHz[want]}); got != want {
				t.Errorf("%d rollers: %q, want %s", rollers, got, want)
			}
		}
	}
}

func TestSidebandsTellTheRacesOfAThrustBearingApart(t *testing.T) {
	thrust := Mechanics{RPM: 30, Rollers: 61, RollerMM: 12, PitchMM: 280, ContactAngleDeg: 90}
	turned := thrust
	turned.OuterRingTurns = true
	f := thrust.At(30)
	standing, moving := train{f.OuterRace, 8, 0}, train{f.OuterRace, 12, f.Rotation}
	got := [...]Part{name(thrust, 1, standing), name(thrust, 1, moving), name(turned, 1, moving)}
	if got != [...]Part{OuterRace, InnerRace, OuterRace} {
		t.Errorf("named %q", got)
	}
}

// On this bearing, the roller's third harmonic lies on the outer race's second.
func TestADefectDoesNotRaiseTheTrendOfAnotherPart(t *testing.T) {
	g := map[string]float64{}
	for _, d := range slewing.Detect(hear(slewing, 1, train{slewing.At(30).OuterRace, 8, 0}), 30) {
		g[d.Name] = d.G
	}
	if g[TwiceBSF] > g[BPFO]/10 {
		t.Error(g)
	}
}

func TestLookalikesAreNotNamed(t *testing.T) {
	unaware, beside, hummed := slewing, slewing, motorEnd
	unaware.DriveHz, beside.DriveHz, hummed.RPM = nil, []float64{14.9}, 1680
	f := slewing.At(30)
	for what, c := range map[string]struct {
		m      Mechanics
		trains []train
		want   Part
	}{
		"noise":                                  {slewing, nil, ""},
		"the motor":                              {slewing, []train{{17, 20, 0}}, ""},
		"a motor that was not configured":        {unaware, []train{{17, 20, 0}}, ""},
		"the motor, loaded once a turn":          {slewing, []train{{17, 20, 0.5}}, ""},
		"a drive line within the slip":           {beside, []train{{14.9, 20, 0}}, ""},
		"half the outer race's rate":             {slewing, []train{{7.35, 20, 0}}, ""},
		"a loose shaft":                          {ims, []train{{2000.0 / 60, 20, 0}}, ""},
		"hum at twice the mains":                 {hummed, []train{{100, 8, 0}}, ""},
		"a roller that strikes one race":         {slewing, []train{{f.Roller / 2, 20, f.Cage}}, Roller},
		"an inner race beside a loud motor":      {slewing, []train{{17, 14, 0}, {f.InnerRace, 14, 0.5}}, InnerRace},
		"an outer race a cage step from a knock": {motorEnd, []train{{107.4, 10, 0}, {119.3, 14, 0}}, OuterRace},
		"a tooth of the pinion":                  {slewing, []train{{f.Pinion, 20, 0}}, Gear},
	} {
		if got := name(c.m, 7, c.trains...); got != c.want {
			t.Errorf("%s: %q, want %q", what, got, c.want)
		}
	}
}

// Ball passes swing a healthy bearing's power too. Just under the limit, chance must not carry them over it.
func TestADepthNearTheLimitIsSeldomNamed(t *testing.T) {
	const rateHz, files = 20_000, 40
	hz, significant, named := ims.At(ims.RPM).OuterRace, 0, 0
	for seed := range uint64(files) {
		rng, samples := rand.New(rand.NewPCG(seed, 3)), make([]float64, rateHz)
		var previous float64
		for i := range samples {
			phase := 2 * math.Pi * hz * float64(i) / rateHz
			swung := rng.NormFloat64() * math.Sqrt(1+0.35*math.Cos(phase)+0.24*math.Cos(2*phase))
			// The difference leaves little of the swing in the low band.
			samples[i] = swung - previous + 0.3*rng.NormFloat64()
			previous = swung
		}
		first := ims.Detect(demodulate(ims, rateHz, samples), ims.RPM)[0]
		if first.Significant() {
			significant++
		}
		if first.Damaged() {
			named++
		}
	}
	if significant < files/2 || named > files/40 {
		t.Errorf("of %d files, %d are significant and %d named", files, significant, named)
	}
}

// detection has a depth, in a low band, and a surprise.
func detection(line Line, depth, surprise float64) []Detection {
	found := Series{Spectrum: &dsp.EnvelopeSpectrum{}, Hz: 10, Depths: [harmonics]float64{depth}}
	return []Detection{{Line: line, Found: found, Surprise: surprise, G: depth, weight: depth}}
}

func TestNamesNeedPersistenceAndDoNotFlicker(t *testing.T) {
	var s State
	s.Rebase(slewing)
	after := func(what string, snapshots int, alarmed bool, want Part, cycle ...[]Detection) {
		t.Helper()
		for i := range snapshots {
			s.Add(cycle[i%len(cycle)], Circumstances{RMS: quietG, Alarmed: alarmed})
		}
		if s.Fault != want {
			t.Fatalf("%s: %+v, want %q", what, s, want)
		}
	}
	outer, inner, gear := Line{OuterRace, BPFO, 10}, Line{InnerRace, BPFI, 10}, Line{Gear, GMF, 10}
	mesh, slight, plain := detection(gear, 0.5, 50), detection(outer, 0.15, 50), detection(inner, 0.4, 50)
	after("a sound mesh", 300, false, "", mesh)
	after("a line that is too shallow", 500, true, "", detection(outer, 0.07, 50))
	after("the same mesh in an alarm", 50, true, "", mesh)
	after("one detection in five", 500, true, "", slight, nil, nil, nil, nil)
	after("two parts in turn", 100, true, "", slight, plain)
	after("five detections", 5, true, "", slight)
	after("the sixth", 1, true, OuterRace, slight)
	after("buried harmonics", 500, true, OuterRace, nil)
	after("a rival in turn", 100, true, OuterRace, plain, slight)
	after("a rival of like strength", 100, true, OuterRace, append(detection(inner, 0.25, 50), slight...))
	after("a rival alone", 12, true, InnerRace, plain)
	after("a pause without an alarm", 99, false, InnerRace, nil)
	after("a longer one", 1, false, "", nil)
	after("snapshots of which none is significant alone", 18, false, InnerRace, detection(inner, 0.4, 8))
	after("a mesh that has grown", 12, true, Gear, detection(gear, 1.1, 50))
	s.Rebase(slewing)
	if s.Fault != Gear {
		t.Error("the same geometry must keep the name")
	}
	s.Rebase(ims)
	if s.Fault != "" {
		t.Error("another geometry must drop the name")
	}
}

func TestAFaintDefectMustBeHeardMoreOftenThanNot(t *testing.T) {
	for rms, want := range map[float64]Part{0.5: OuterRace, 5: ""} {
		var s State
		heard := detection(Line{OuterRace, BPFO, 10}, 0.3, 50)
		for i := range 300 {
			s.Add([][]Detection{heard, heard, nil, nil, nil}[i%5], Circumstances{RMS: rms})
		}
		if s.Fault != want {
			t.Errorf("%q against %g g RMS, want %q", s.Fault, rms, want)
		}
	}
}

// At the stated rate, a test would need millions of files. Every rate is bounded in the
// same way, so higher ones are counted. Severity plays no part here.
func TestNoiseIsNoMoreSurprisingThanStated(t *testing.T) {
	files := 100
	if *whole {
		files = 2000
	}
	for name, c := range map[string]struct {
		frames       int
		colour, hits float64
	}{"short": {2000, 0, 0}, "averaged": {16_000, 0, 0}, "coloured": {4000, 0.95, 0}, "knocked": {16_000, 0, 3}} {
		var surprises []float64
		for seed := range uint64(files) {
			rng, samples := rand.New(rand.NewPCG(seed, 2)), make([]float64, c.frames)
			for i := 1; i < len(samples); i++ {
				samples[i] = rng.NormFloat64() + c.colour*samples[i-1]
			}
			for range int(c.hits) {
				samples[rng.IntN(len(samples))] += 200
			}
			most := 0.0
			for _, d := range motorEnd.Detect(demodulate(motorEnd, 2000, samples), motorEnd.RPM) {
				most = max(most, d.Surprise)
			}
			surprises = append(surprises, most)
		}
		for _, rate := range []float64{0.1, 0.01, FalseAlarmRate} {
			over := floats.Count(func(x float64) bool { return x > -math.Log(rate) }, surprises)
			if float64(over) > rate*float64(files) {
				t.Errorf("%s: %d of %d files at a rate of %g", name, over, files, rate)
			}
		}
	}
}

func TestRepetitionsNeedNoGeometry(t *testing.T) {
	found := Repetitions(hear(Mechanics{RPM: 2000}, 1, train{141, 10, 0}, train{88, 9, 0}), 5)
	if len(found) != 2 || math.Abs(found[0].Hz-141) > 1 || math.Abs(found[1].Hz-88) > 1 {
		t.Errorf("%+v, want 141 and 88 Hz", found)
	}
	if found := Repetitions(hear(Mechanics{RPM: 2000}, 1), 5); found != nil {
		t.Errorf("%+v in noise", found)
	}
}

func TestSpeedIsFoundFromTheDrivesLines(t *testing.T) {
	const binHz = 0.488
	rapid.Check(t, func(t *rapid.T) {
		ratio := rapid.Float64Range(0.3, 3).Draw(t, "ratio")
		heard := []dsp.Line{{Bin: 50 / binHz, Prominence: 3}}
		for _, hz := range []float64{17, 34, 39, 51, 78, 14.7, 4.87} {
			heard = append(heard, dsp.Line{Bin: ratio * hz / binHz, Prominence: 3})
		}
		if got := slewing.RPMOf(heard, binHz); math.Abs(got/(30*ratio)-1) > 0.005 {
			t.Fatalf("%g rpm, want %g", got, 30*ratio)
		}
		if slewing.RPMOf(heard[1:2], binHz) != 0 || ims.RPMOf(heard, binHz) != 0 {
			t.Fatal("without enough known lines, want no speed")
		}
	})
	if got := slewing.RPMOf([]dsp.Line{{Bin: 2.1, Prominence: 3}, {Bin: 4.6, Prominence: 3}}, 7.8); got != 0 {
		t.Errorf("bins of 7.8 Hz give %g rpm", got)
	}
	// Not at any speed: at 2.25 times, say, the two fall on the mesh and the motor's third harmonic.
	for _, ratio := range []float64{0.3, 0.5, 0.7, 0.9, 1.2, 2, 3} {
		got := slewing.RPMOf([]dsp.Line{{Bin: 50 / binHz, Prominence: 3}, {Bin: ratio * 17 / binHz, Prominence: 3}},
			binHz)
		if got != 0 {
			t.Errorf("hum and the motor at %g times give %g rpm", ratio, got)
		}
	}
}

func TestZonesOnlyInsideTheStandardsScope(t *testing.T) {
	for _, c := range []struct {
		kw, rpm    float64
		support    string
		boundaries []float64
	}{
		{300, 120, rigid, []float64{1.4, 2.8, 4.5}},
		{16, 1500, flexible, []float64{2.3, 4.5, 7.1}},
		{301, 30_000, rigid, []float64{2.3, 4.5, 7.1}},
		{5000, 1500, flexible, []float64{3.5, 7.1, 11}},
	} {
		m, got := Mechanics{RPM: c.rpm, PowerKW: c.kw, Support: c.support}, ""
		for _, boundary := range c.boundaries {
			got += m.Zone(boundary-0.01, c.rpm, 0.5, 2000) + m.Zone(boundary+0.01, c.rpm, 0.5, 2000)
		}
		if got != "ABBCCD" {
			t.Errorf("%+v: %s", c, got)
		}
	}
	machine := func(kw, rpm float64) Mechanics { return Mechanics{RPM: rpm, PowerKW: kw, Support: rigid} }
	for what, zone := range map[string]string{
		"a slewing bearing": machine(75, 30).Zone(3, 30, 0.5, 2000),
		"15 kW":             machine(15, 1500).Zone(3, 1500, 0.5, 2000),
		"a spindle":         machine(75, 30_001).Zone(3, 30_001, 0.5, 2000),
		"a crawl":           machine(75, 1500).Zone(3, 100, 0.5, 2000),
		"coarse bins":       machine(75, 500).Zone(3, 500, 2, 500),
		"a low sample rate": machine(75, 1500).Zone(3, 1500, 0.5, 1000),
	} {
		if zone != "" {
			t.Errorf("%s is in zone %s", what, zone)
		}
	}
}

func TestCheckNamesTheKey(t *testing.T) {
	for want, spoil := range map[string]func(*Mechanics){
		"rpm = 0":                 func(m *Mechanics) { m.RPM = 0 },
		"rpm = NaN":               func(m *Mechanics) { m.RPM = math.NaN() },
		"rollers = 0":             func(m *Mechanics) { m.Rollers = 0 },
		"do not fit":              func(m *Mechanics) { m.Rollers = 63 },
		"roller_mm = 234":         func(m *Mechanics) { m.RollerMM, m.PitchMM = 234, 12 },
		"contact_angle_deg = 135": func(m *Mechanics) { m.ContactAngleDeg = 135 },
		"gear_teeth = -1":         func(m *Mechanics) { m.GearTeeth = -1 },
		"needs gear_teeth":        func(m *Mechanics) { m.GearTeeth = 0 },
		"drive_hz = [17 0]":       func(m *Mechanics) { m.DriveHz = []float64{17, 0} },
		"power_kw = 0":            func(m *Mechanics) { m.Support = rigid },
		`support = ""`:            func(m *Mechanics) { m.PowerKW = 75 },
	} {
		m := slewing
		spoil(&m)
		if err := m.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, m := range []Mechanics{{}, slewing, {RPM: 1500, PowerKW: 75, Support: flexible}} {
		if err := m.Check(); err != nil {
			t.Error(err)
		}
	}
}

func TestAnyGeometryAndSnapshotCanBeHeard(t *testing.T) {
	samples, rng := make([]float64, 5000), rand.New(rand.NewPCG(1, 1))
	for i := range samples {
		samples[i] = rng.NormFloat64()
	}
	rapid.Check(t, func(t *rapid.T) {
		power := func(low, high float64) float64 { return math.Pow(10, rapid.Float64Range(low, high).Draw(t, "power")) }
		m := Mechanics{RPM: power(-2, 5.3), Rollers: int(power(0.5, 3.3)), RollerMM: 1, PitchMM: 1000,
			GearTeeth: int(power(0.5, 3.3))}
		frames := rapid.IntRange(128, len(samples)).Draw(t, "frames")
		heard := demodulate(m, power(0, 7), samples[:frames])
		if len(heard) == 0 || len(heard[0].Power) > 8192 {
			t.Fatal("want spectra of bounded size")
		}
		Repetitions(heard, 5)
		for _, d := range m.Detect(heard, m.RPM*power(-2, 2)) {
			if math.IsNaN(d.G + d.Surprise + d.Severity()) {
				t.Fatalf("%+v", d)
			}
		}
	})
}

func BenchmarkDetect(b *testing.B) {
	f := slewing.At(30)
	for what, trains := range map[string][]train{"sound": nil, "roller": {{f.Roller, 40, f.Cage}}} {
		envelopes := append(hear(slewing, 1, trains...), hear(slewing, 2, trains...)...)
		b.Run(what, func(b *testing.B) {
			for b.Loop() {
				slewing.Detect(envelopes, 30)
			}
		})
	}
}
