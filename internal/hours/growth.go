package hours

import (
	"math"

	"edged/health"
)

const (
	// quietLevel is the highest level of a bearing that has not begun to grow: 10% over its healthy RMS.
	quietLevel = 0.1
	// The level is averaged over this share of the time that it has grown, and three snapshots at least.
	averagedShare, fewestSnapshots = 0.01, 3
	// The trend that a surge stands out from is averaged over this many times as long.
	trendMultiple = 10
)

// Sample is what one snapshot says of the damage.
type Sample struct {
	// Age is in running hours.
	Age   float64
	Stage health.Stage
	// Measured is false if the snapshot was not compared with the baseline. The rest is then unknown.
	Measured bool
	// Level is ln(RMS / healthy RMS).
	Level, Kurtosis float64
	// Healthy is true if the verdict rules out that damage has begun.
	Healthy bool
}

// Growth follows how far damage has grown, and for how long. Its times are in running
// hours. The zero value is a new bearing.
type Growth struct {
	Age   float64      `json:"age"`
	Stage health.Stage `json:"stage"`
	// Growing is the time since the level was last quiet or the alarm came, whichever is longer.
	Growing float64 `json:"growing"`
	// Alarmed is the time spent degrading or critical, and Critical the latter alone.
	Alarmed  float64 `json:"alarmed"`
	Critical float64 `json:"critical"`
	// Recent holds the last two levels, for a median that leaves out a knock.
	Recent [2]float64 `json:"recent"`
	Level  smoothed   `json:"level"`
	Trend  float64    `json:"trend"`
	// Kurtosis is the logarithm of a multiple of UsualKurtosis, which is the mean logarithm over QuietCount snapshots.
	Kurtosis      smoothed `json:"kurtosis"`
	UsualKurtosis float64  `json:"usual_kurtosis"`
	QuietCount    int64    `json:"quiet_count"`
}

// smoothed is an exponential average with its running maximum, which self-healing does not undo.
type smoothed struct {
	Now  float64 `json:"now"`
	Peak float64 `json:"peak"`
}

func (s *smoothed) add(value, weight float64) {
	s.Now += weight * (value - s.Now)
	s.Peak = max(s.Peak, s.Now)
}

func (s *smoothed) forgetPeak() { s.Peak = max(s.Now, 0) }

// Add takes the next snapshot.
func (g *Growth) Add(s Sample) {
	if s.Stage < g.Stage {
		g.withdrawAlarm()
	}
	step := max(s.Age-g.Age, 0)
	g.Age, g.Stage = s.Age, s.Stage
	g.Growing += step
	if s.Stage == health.Critical {
		g.Critical += step
	}
	g.Alarmed += step
	if !g.Damaged() {
		g.Alarmed = 0
	}
	if s.Measured && step > 0 {
		g.measure(s, min(step/(averagedShare*g.Growing), 1.0/fewestSnapshots))
	}
	if !g.Damaged() && (s.Healthy || g.Level.Now < quietLevel) {
		g.Growing = 0
		g.Level.forgetPeak()
		g.Kurtosis.forgetPeak()
	}
}

// withdrawAlarm drops the peaks whose cause a technician has found to be gone.
func (g *Growth) withdrawAlarm() {
	g.Level.forgetPeak()
	g.Kurtosis.forgetPeak()
	g.Critical = 0
}

func (g *Growth) measure(s Sample, weight float64) {
	median := min(max(s.Level, min(g.Recent[0], g.Recent[1])), max(g.Recent[0], g.Recent[1]))
	g.Recent = [2]float64{g.Recent[1], s.Level}
	g.Level.add(median, weight)
	g.Trend += weight / trendMultiple * (median - g.Trend)

	kurtosis := math.Log(max(s.Kurtosis, 1))
	if g.QuietCount == 0 || !g.Damaged() && g.Level.Now < quietLevel {
		g.QuietCount++
		g.UsualKurtosis += (kurtosis - g.UsualKurtosis) / float64(g.QuietCount)
	}
	g.Kurtosis.add(kurtosis-g.UsualKurtosis, weight/2) // one spike is enough to multiply it
}

// Damaged reports whether there is evidence of damage.
func (g *Growth) Damaged() bool { return g.Stage >= health.Degrading }

// Surge returns how far the level has just risen above its trend.
func (g *Growth) Surge() float64 { return max(g.Level.Now-g.Trend, 0) }

// CriticalShare returns the share of the time in alarm that was critical.
func (g *Growth) CriticalShare() float64 {
	if g.Alarmed == 0 {
		return 0
	}
	return g.Critical / g.Alarmed
}
