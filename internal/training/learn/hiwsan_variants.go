package learn

import (
	"math"
	"sort"

	"edged/infer/modelinput"
	"edged/internal/training/life"
)

// A handful of lives would be learned by heart, so training sees variants of
// them: other lengths, stronger and weaker changes, and parts of several at once.
const (
	// A gateway's lives may last from a short bench test to three years of 50 s
	// snapshots. The rest of the variants stay near the length of a recorded life.
	longVariants    = 0.6
	shortestVariant = 200
	longestVariant  = 2_000_000
	maxStretchLog   = 0.7
	// The target's own lives show how long a bearing lasts on that machine.
	maxTargetStretchLog = 0.3

	maxHIGainLog    = 0.5
	maxOtherGainLog = 1.0
	// slowVariants come from the recordings at a gateway's rate.
	slowVariants = 0.5
	// expectedVariants have an expected life. Lives lie about it by a factor of two, as the deviation of their logs.
	expectedVariants, expectedSpread = 0.5, 0.7
	// Bench tests wear from the first minute; in service, a bearing is often
	// unchanged for most of its life. Some long variants start with such a stretch.
	quietVariants = 0.4
	maxQuietShare = 0.8
	maxQuietHI    = 0.01
	// baselineSnapshots pass, typically, before the first observation.
	baselineSnapshots = 30
	// coursePoints is how finely a long life is kept.
	coursePoints = 4096
)

// sequence is a life as the encoder's steps.
type sequence struct {
	inputs [][]float32
	// passed is the share of the sequence's time that has gone after each step.
	passed []float64
	// unfinished is true if its end is not the life's.
	unfinished bool
}

func (s sequence) stepAt(passed float64) int {
	return sort.Search(len(s.passed)-1, func(step int) bool { return s.passed[step] >= passed })
}

// course holds a life's pooled inputs at even steps of time.
type course struct {
	inputs     [][]float32
	evidence   []modelinput.Evidence
	snapshots  int
	unfinished bool
	slow       *course
}

func newCourse(l *life.Life) *course {
	points := l.Observed()
	c := &course{snapshots: len(points), unfinished: !l.Failed}
	var pool modelinput.Pool
	evidence := observedEvidence(l)
	for i, p := range points {
		pool.Add(p.Observation)
		if (len(points)-1-i)%(len(points)/coursePoints+1) == 0 {
			c.inputs = append(c.inputs, pool.Input())
			c.evidence = append(c.evidence, evidence[i])
		}
	}
	if l.Slow != nil {
		c.slow = newCourse(l.Slow)
	}
	return c
}

// observedEvidence returns that of damage at each point that has an observation.
func observedEvidence(l *life.Life) (all []modelinput.Evidence) {
	for i, growth := range l.Growths() {
		if l.Points[i].Observation != nil {
			all = append(all, growth.NetworkInput(0))
		}
	}
	return all
}

// varied returns the evidence of a bearing whose damage raises the level by a gain times as much.
func varied(e modelinput.Evidence, gain float32) modelinput.Evidence {
	for i := modelinput.PeakAt; i < modelinput.DamageWidth; i++ {
		e[i] *= gain
	}
	return e
}

// mixture says where each group of a variant's inputs comes from.
type mixture struct {
	// courses and gains are for the bands, the levels, the HI and the evidence.
	courses [4]*course
	gains   [4]float32
	// expected is the expected life in snapshots, or 0.
	expected      float64
	length, quiet int64
	quietRoot     float32
}

// drawSource mixes lives at the same share of each, so that no combination of
// inputs gives away which life it is, and with that how long it lasts.
func (t *trainer) drawSource(courses []*course) sequence {
	m, slow := t.drawGains(), t.rng.Float64() < slowVariants
	for i := range m.courses {
		m.courses[i] = pick(t.rng, courses)
		if slow && m.courses[i].slow != nil {
			m.courses[i] = m.courses[i].slow
		}
	}
	m.length = int64(float64(pick(t.rng, courses).snapshots) * t.spread(maxStretchLog))
	if t.rng.Float64() < longVariants && !t.settings.NoLongLives {
		m.length = t.drawLongLife()
		if t.rng.Float64() < quietVariants {
			m.quiet = int64(maxQuietShare * t.rng.Float64() * float64(m.length))
			m.quietRoot = float32(2 * math.Sqrt(maxQuietHI) * t.rng.Float64())
		}
	}
	if t.rng.Float64() < expectedVariants {
		m.expected = float64(m.length+baselineSnapshots) * math.Exp(expectedSpread*t.rng.NormFloat64())
	}
	return m.sequence()
}

func (t *trainer) drawLongLife() int64 {
	return int64(shortestVariant * math.Pow(longestVariant/shortestVariant, t.rng.Float64()))
}

func (t *trainer) drawTarget(courses []*course) sequence {
	m, c := t.drawGains(), pick(t.rng, courses)
	m.courses = [4]*course{c, c, c, c}
	m.length = int64(float64(c.snapshots) * t.spread(maxTargetStretchLog))
	return m.sequence()
}

func (t *trainer) drawGains() mixture {
	var m mixture
	for i, limit := range []float64{maxOtherGainLog, maxOtherGainLog, maxHIGainLog, maxRiseGainLog} {
		m.gains[i] = float32(t.spread(limit))
	}
	return m
}

func (m mixture) sequence() sequence {
	edges := [...]int{0, modelinput.LevelsAt, modelinput.HIAt, modelinput.AgeAt}
	seq := sequence{unfinished: m.courses[0].unfinished}
	for age := int64(0); age < m.length; {
		age = min(age+modelinput.StepLength(age), m.length)
		input := make([]float32, modelinput.Width)
		for group, c := range m.courses[:len(edges)-1] {
			if age > m.quiet {
				from := c.inputs[m.pointOf(c, age)]
				for i := edges[group]; i < edges[group+1]; i++ {
					input[i] = m.gains[group] * from[i]
				}
			}
		}
		input[modelinput.HIAt] = max(input[modelinput.HIAt], m.quietRoot)
		input[modelinput.AgeAt] = modelinput.Clock(float64(age))
		evidence := m.evidence(age)
		seq.inputs = append(seq.inputs, append(input, evidence[:]...))
		seq.passed = append(seq.passed, float64(age+baselineSnapshots)/float64(m.length+baselineSnapshots))
	}
	return seq
}

// pointOf returns where a course has got to at an age past the quiet stretch.
func (m mixture) pointOf(c *course, age int64) int64 {
	return (age - m.quiet) * int64(len(c.inputs)-1) / (m.length - m.quiet)
}

func (m mixture) evidence(age int64) (e modelinput.Evidence) {
	if c := m.courses[len(m.courses)-1]; age > m.quiet {
		e = varied(c.evidence[m.pointOf(c, age)], m.gains[len(m.gains)-1])
		e[modelinput.AlarmedShareAt] *= float32(age-m.quiet) / float32(age)
	}
	e.SetExpectedLife(float64(age+baselineSnapshots), m.expected)
	return e
}

// rawSequence is the paper's input: every snapshot's samples, and no age.
func rawSequence(l *life.Life) sequence {
	seq := sequence{unfinished: !l.Failed}
	for _, p := range l.Points {
		seq.inputs = append(seq.inputs, append(p.Raw[:len(p.Raw):len(p.Raw)], 0))
		seq.passed = append(seq.passed, p.Hours/l.Hours)
	}
	return seq
}
