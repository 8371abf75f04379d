package health

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"edged/motion"
)

// running says how a rig runs. The zero value is sound, at its usual speed and load.
type running struct {
	// slower and louder are shares: 0.3 is 70% of the speed, or 130% of the level.
	slower, louder float64
	// wear is a resonance against the noise floor, and defect the power of its lines.
	wear, defect float64
	// impulsive is added to the kurtosis.
	impulsive float64
	// hum is the power of a foreign tone, and dull takes the high frequencies away.
	hum  float64
	dull bool
	// rough is how much the floor's RMS has grown while the drive's lines stay, as a share.
	rough float64
	// heard is true while the caller finds a defect frequency.
	heard  bool
	motion motion.Summary
}

// rig makes the spectra of a drive, in bins of 1 Hz, for snapshots of 50 s.
type rig struct {
	*testing.T
	rng      *rand.Rand
	tracker  Tracker
	settings Settings
}

func newRig(t *testing.T) *rig { return &rig{T: t, rng: rand.New(rand.NewPCG(1, 0))} }

func addLine(psd []float64, hz, power float64) {
	for i := max(int(hz)-4, 0); i < min(int(hz)+3, len(psd)); i++ {
		psd[i] += power * math.Exp(-math.Pow(float64(i+1)-hz, 2))
	}
}

func snapshotOf(psd []float64, kurtosis float64) Snapshot {
	rms := math.Sqrt(floats.Sum(psd))
	channel := Channel{Number: 1, PSD: psd, RMS: rms, QuietestRMS: rms, SteadyRMS: rms, Kurtosis: kurtosis}
	return Snapshot{Channels: []Channel{channel}, Coverage: 1, Span: 50 * time.Second, BinHz: 1}
}

func (r *rig) snapshot(how running) Snapshot {
	psd, speed := make([]float64, 512), 1-how.slower
	for i := range psd {
		psd[i] = 1e-7 * (1 + how.rough) * (1 + how.rough) * (1 +
			how.wear*math.Exp(-math.Pow(float64(i-400)/40, 2))) * math.Exp(0.15*r.rng.NormFloat64())
	}
	for i, hz := range []float64{17, 39, 34, 78, 51} {
		addLine(psd, hz*speed, 3e-4/float64(1+2*i))
	}
	for harmonic := 1.0; harmonic < 30; harmonic++ {
		addLine(psd, 14.7*harmonic*speed, how.defect)
	}
	gain := speed * (1 + how.louder)
	floats.Scale(gain*gain, psd)
	addLine(psd, 230, how.hum)
	for i := 0; how.dull && i < len(psd); i++ {
		psd[i] /= 1 + math.Pow(float64(i)/60, 4)
	}
	s := snapshotOf(psd, 3+how.impulsive)
	s.Motion = how.motion
	return s
}

// outcome is a verdict with the reason for any change of stage.
type outcome struct {
	Verdict
	reason string
}

func step(t *Tracker, s Snapshot, settings Settings, defect bool) outcome {
	v := t.Assess(s, settings)
	v.Evidence.Defect = Finding{Gone: !defect}
	if defect {
		v.Evidence.Defect.Reason = "a defect frequency"
	}
	return outcome{v, t.Restage(v)}
}

func reported(rpm float64) motion.Summary {
	return motion.Summary{Speeds: []motion.Speed{{Source: motion.FromReports, RPM: rpm}}}
}

func (r *rig) add(s Snapshot) outcome { return step(&r.tracker, s, r.settings, false) }

func (r *rig) run(count int, how running) (last outcome) {
	for range count {
		last = step(&r.tracker, r.snapshot(how), r.settings, how.heard)
	}
	return last
}

func (r *rig) stop(count int) outcome { return r.run(count, running{louder: -0.99}) }

// learned runs a sound rig until it is healthy.
func (r *rig) learned() *rig {
	r.Helper()
	r.want(r.run(300, running{}), Running, Healthy)
	return r
}

// worn takes it on until it is degrading, at an ordinary level.
func (r *rig) worn() *rig {
	r.Helper()
	r.want(r.learned().run(100, running{wear: 10}), Running, Degrading)
	return r
}

func (r *rig) want(v outcome, condition Condition, stage Stage, words ...string) {
	r.Helper()
	if v.Condition != condition || r.tracker.Stage != stage {
		r.Fatalf("%s and %s (%s), want %s and %s", v.Condition, r.tracker.Stage, v.Cause+v.reason, condition, stage)
	}
	for _, word := range words {
		if text := v.Cause + v.reason; !strings.Contains(text, word) {
			r.Errorf("want %q in %q", word, text)
		}
	}
}
