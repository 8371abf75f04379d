package motion

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"edged/diagnosis"
	"edged/dsp"
)

const rateHz = 2000

var crane = diagnosis.Mechanics{
	RPM: 6, Rollers: 80, RollerMM: 30, PitchMM: 1000, ContactAngleDeg: 45,
	GearTeeth: 140, DriveHz: []float64{29}, TachoChannel: 2, TachoPulses: 290,
}

// signal returns seconds of vibration and of pulses at the speeds of a function, with impacts of the outer race.
func signal(seconds int, rpm func(second float64) float64, impactG float64) (g, pulses []float64) {
	rng, turns, ringing := rand.New(rand.NewPCG(1, 1)), 0.0, 0.0
	defectsPerTurn := crane.At(60).OuterRace
	for i := range seconds * rateHz {
		speed, before := rpm(float64(i)/rateHz), turns
		turns += speed / 60 / rateHz
		ringing *= 0.9
		if math.Floor(turns*defectsPerTurn) > math.Floor(before*defectsPerTurn) {
			ringing = impactG
		}
		x := 0.01*rng.NormFloat64() + ringing*math.Sin(1.9*float64(i))
		for _, order := range []float64{140, 290, 580, 870} {
			x += 0.008 * math.Sin(2*math.Pi*order*turns)
		}
		g = append(g, x*speed/crane.RPM+2e-4*rng.NormFloat64())
		pulses = append(pulses, 5*math.Round(math.Mod(turns*crane.TachoPulses, 1)))
	}
	return g, pulses
}

// follow takes one snapshot in pieces of a length. pulses may be nil.
func follow(g, pulses []float64, piece int) (*Motion, *Channel) {
	opts := Opts{Channels: []*Channel{NewChannel(len(g), rateHz)}, Mechanics: crane, StoppedBelowG: 0.002}
	if pulses != nil {
		opts.Tachometer = new(Tachometer)
		opts.Tachometer.Add(pulses)
	}
	f := NewFollower(opts)
	for part := range slices.Chunk(g, piece) {
		opts.Channels[0].Add(part)
		f.Advance()
	}
	return f.Take([]bool{true}, nil), opts.Channels[0]
}

// slew turns from one second to another, with ramps of two.
func slew(from, to, rpm float64) func(float64) float64 {
	return func(at float64) float64 { return rpm * max(min((at-from)/2, (to-at)/2, 1), 0) }
}

func TestASlewIsFoundAndMeasuredWithoutItsEnds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	for i := range 20 {
		from, rpm := 2+6*rng.Float64(), 3+12*rng.Float64()
		to := from + 10 + 4*rng.Float64()
		g, pulses := signal(25, slew(from, to, rpm), 0)
		g[int(to*rateHz)] += 2 // the brake
		if i%2 == 0 {
			pulses = nil
		}
		m, c := follow(g, pulses, 100+rng.IntN(9000))
		if seconds := 25 * (1 - m.RestShare); !m.Partial() || math.Abs(seconds-(to-from)) > 2 {
			t.Fatalf("it turned for %g s: %+v", seconds, m.Summary)
		}
		if len(m.Speeds) == 0 || math.Abs(m.Speeds[0].RPM/rpm-1) > 0.02 ||
			math.Abs(m.Turns/(rpm/60*(to-from-2))-1) > 0.2 {
			t.Fatalf("%g turns at %v", m.Turns, m.Speeds)
		}
		const usualRMS = 0.0151
		if f := c.Moving(m); f.Kurtosis > 3.1 || math.Abs(f.RMS/(usualRMS*rpm/crane.RPM)-1) > 0.05 {
			t.Fatalf("%g g RMS with a kurtosis of %g", f.RMS, f.Kurtosis)
		}
	}
}

func TestTheMotionDoesNotDependOnHowSamplesCome(t *testing.T) {
	g, pulses := signal(20, slew(3, 17, 9), 0)
	want, _ := follow(g, pulses, len(g))
	if got, _ := follow(g, pulses, 77); !reflect.DeepEqual(got.Summary, want.Summary) || got.Turns != want.Turns {
		t.Errorf("%+v, want %+v", got.Summary, want.Summary)
	}
}

func TestASourceThatMissesASlewStillAgrees(t *testing.T) {
	slow, fast, slews := slices.Repeat([]float64{2}, 5), slices.Repeat([]float64{6}, 5), []stretch{{0, 5}, {5, 10}}
	var m Motion
	m.follow(track{source: FromTachometer, rpms: slices.Concat(slow, fast)}, slews)
	m.follow(track{source: FromLines, rpms: slices.Concat(unknownSpeeds(5), fast)}, slews)
	if len(m.Speeds) != 2 || math.Abs(m.Speeds[1].RPM/m.Speeds[0].RPM-1) > 1e-9 {
		t.Error(m.Speeds)
	}
}

func TestSteadyRunningIsTakenWholeAndAKnockIsNoSlew(t *testing.T) {
	g, _ := signal(10, func(float64) float64 { return 6 }, 0)
	if m, _ := follow(g, nil, 2000); m.Partial() || m.RestShare != 0 || m.Varied {
		t.Errorf("steady: %+v", m.Summary)
	}
	g, _ = signal(10, func(float64) float64 { return 0 }, 0)
	g[9000] = 3
	if m, _ := follow(g, nil, 2000); m.RestShare != 1 || m.Brief || m.Turns != 0 {
		t.Errorf("at rest: %+v", m.Summary)
	}
}

func TestOrderTrackingKeepsADefectFrequencySharp(t *testing.T) {
	g, pulses := signal(50, func(at float64) float64 { return 6 * (1 + 0.3*math.Sin(at/5)) }, 0.04)
	d := dsp.NewDemodulator(crane.Demodulation(rateHz, len(g), false))
	d.Add(g)
	for name, pulses := range map[string][]float64{"pulses": pulses, "lines": nil} {
		m, _ := follow(g, pulses, 2000)
		spectra, rpm := m.Envelopes(d, crane)
		if found := crane.Detect(spectra, rpm)[0]; !found.Damaged() || found.Part != diagnosis.OuterRace {
			t.Errorf("by the %s: %+v", name, found)
		}
	}
	if found := crane.Detect(d.Spectra(), 6)[0]; found.Damaged() && found.Found.Harmonics() > 2 {
		t.Errorf("in time alone it must smear: %+v", found)
	}
}

func TestPulsesAreCountedWhateverTheirHeightAndEdges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hz, height := rapid.Float64Range(5, 300).Draw(t, "hz"), rapid.Float64Range(0.2, 24).Draw(t, "height")
		offset, sharpness := rapid.Float64Range(-5, 5).Draw(t, "offset"), rapid.Float64Range(1, 50).Draw(t, "sharpness")
		rng, samples := rand.New(rand.NewPCG(1, 2)), make([]float64, 2*rateHz)
		for i := range samples {
			wave := math.Tanh(sharpness * math.Cos(2*math.Pi*hz*float64(i)/rateHz))
			samples[i] = offset + height*(wave/2+0.04*(rng.Float64()-0.5))
		}
		var tachometer Tachometer
		tachometer.Add(samples)
		if math.Abs(float64(len(tachometer.edges))-2*hz) > 2 {
			t.Fatalf("%d edges", len(tachometer.edges))
		}
	})
}
