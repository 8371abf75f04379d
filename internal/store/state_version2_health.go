package store

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
)

// stateV1 is the part of version 1 from which version 2's tracker is made. It had a
// profile for each speed, and the models' inputs had baselines of their own.
type stateV1 struct {
	Health struct {
		Stage, Sound, Unsteady int
		Acknowledged, Worn     bool
		Held, Threshold        float64
		Watched                time.Duration `json:"watched_ns"`
		MountedAt              time.Duration `json:"mounted_at_ns"`
		Rises                  [][3]float64
		Alarm                  struct {
			Streak, Calm int
			Rose         bool
		}
		Drive struct {
			Lines, Powers any
			Settled       bool
			RPM           float64
		}
		Speeds []speedV1
	} `json:"health"`
	Inputs map[int]inputsV1                         `json:"input_baselines"`
	Memory struct{ Pool struct{ Bands []float64 } } `json:"model_memory"`
}

type speedV1 struct {
	Ratio   float64
	Profile *struct {
		ID       int
		Carried  float64
		Onset    object
		Channels []channelV1
	}
}

type channelV1 struct {
	Baseline, Indicator object
	Held                float64
	Level               struct {
		Count         int
		Mean, Carried [3]float64
		Ceiling       *[3]float64
	}
}

type inputsV1 struct {
	Channels []struct{ Bands [64]float64 }
	Carried  object
}

// The measures of version 2 are three levels, and then floors and the drive's lines.
const floorsV2, linesV2 = 16, 3

// healthToVersion2 keeps the stage, the HI and all that is usual. Each profile becomes a knot of
// the baselines, and the one that has gone furthest gives the HI. A spectrum has so many bins.
func healthToVersion2(state object, bins int) error {
	var old stateV1
	text, _ := json.Marshal(state) // it came from JSON
	if err := json.Unmarshal(text, &old); err != nil {
		return err
	}
	h := old.Health
	delete(state, "input_baselines")
	state["announced"] = state["condition"]
	health := object{
		"stage": h.Stage, "supported": h.Stage, "acknowledged": h.Acknowledged, "damaged": h.Worn, "lasted": 10,
		"watched_ns": h.Watched, "turned_ns": h.Watched, "mounted_at_ns": h.MountedAt, "unsteady": h.Unsteady,
	}
	state["health"] = health
	profiles := slices.DeleteFunc(slices.Clone(h.Speeds), func(s speedV1) bool { return s.Profile == nil })
	if len(profiles) == 0 {
		return nil
	}
	furthest := slices.MaxFunc(profiles, func(a, b speedV1) int { return cmp.Compare(a.held(), b.held()) })
	if memory := child(state, "model_memory"); memory != nil {
		memory["carried"] = old.Inputs[furthest.Profile.ID].Carried
	}
	slices.SortFunc(profiles, func(a, b speedV1) int { return cmp.Compare(a.Ratio, b.Ratio) })
	var baselines, watches []object
	for c := range h.Rises {
		baselines = append(baselines, object{"knots": old.knots(profiles, c, bins)})
		watches = append(watches, object{"rise": old.rise(c), "growth": object{"quiet": h.Sound}})
	}
	drive := object{"speed": h.Speeds[0].Ratio, "usual": 1, "rpm": h.Drive.RPM}
	drive["lines"], drive["powers"] = h.Drive.Lines, h.Drive.Powers
	if h.Drive.Settled {
		drive["heard"], drive["listened"] = 20, 20
	}
	limit := object{"over": h.Alarm.Streak, "calm": h.Alarm.Calm}
	health["limits"] = object{
		"violent": limit, "tonal": limit, "severe": limit, "warning": object{"calm": h.Alarm.Calm},
		"rose": h.Alarm.Rose,
	}
	health["band_top_hz"], health["drive"] = 6000, drive
	health["baselines"], health["channels"] = baselines, watches
	health["hi"] = furthest.hi(object{"held": h.Held, "threshold": h.Threshold, "onset_reached": h.Stage >= 2})
	return nil
}

// held returns -1 for a profile that has no HI yet.
func (s speedV1) held() float64 {
	if !slices.ContainsFunc(s.Profile.Channels, func(c channelV1) bool { return c.Indicator != nil }) {
		return -1
	}
	held := s.Profile.Carried
	for _, c := range s.Profile.Channels {
		held += c.Held / float64(len(s.Profile.Channels))
	}
	return held
}

func (s speedV1) hi(hi object) object {
	var channels []object
	for _, c := range s.Profile.Channels {
		if c.Indicator != nil {
			// A change that was still in doubt is averaged in afresh.
			if before := child(c.Indicator, "disturbance")["smoothed"]; before != nil {
				c.Indicator["smoothed"] = before
			}
			delete(c.Indicator, "disturbance")
			c.Indicator["power"] = 1e30 // so that the next snapshot is no jump
		}
		channels = append(channels, object{"average": c.Baseline, "indicator": c.Indicator, "held": c.Held})
	}
	delete(s.Profile.Onset, "due_ns")
	hi["speed"], hi["channels"] = s.Ratio, channels
	hi["carried"], hi["onset"] = s.Profile.Carried, s.Profile.Onset
	return hi
}

// knots leaves out a profile that had no spectrum yet. It is learned again, less the rise so far.
func (old stateV1) knots(profiles []speedV1, channel, bins int) (knots []object) {
	for _, s := range profiles {
		c, inputs := s.Profile.Channels[channel], old.Inputs[s.Profile.ID]
		if c.Indicator == nil || channel >= len(inputs.Channels) {
			continue
		}
		mean := floats.SubTo(make([]float64, 3), c.Level.Mean[:], c.Level.Carried[:])
		for i := 0; c.Level.Ceiling != nil && i < len(mean); i++ {
			mean[i] = min(mean[i], c.Level.Ceiling[i])
		}
		bands := inputs.Channels[channel].Bands
		floors := withoutMaskedLines(bands, child(c.Indicator, "reference"), bins)
		if carried := numbers(inputs.Carried["Bands"]); len(carried) == len(floors) {
			floats.Sub(floors[:], carried)
		}
		mean = append(mean, toFloors(floors[:])...)
		mean = append(mean, slices.Repeat([]float64{lineLevel(bands, bins)}, linesV2)...)

		knot := object{"log_speed": math.Log(s.Ratio), "count": max(c.Level.Count, 20), "mean": mean}
		// Only a bearing with no added energy goes on to learn how much its floors vary.
		if old.Health.Sound == 0 && old.Health.Threshold > 0 {
			knot["count"], knot["time_ns"] = max(c.Level.Count, 240), 24*time.Hour
		}
		knots = append(knots, knot)
	}
	return knots
}

// lineLevel returns a level that no line can have passed, so that none passes for more load.
// In a short spectrum the lines are measured together, as the sum of its lowest bins.
func lineLevel(bands [64]float64, bins int) float64 {
	const humpBins = 16
	power := slices.Max(bands[:])
	if bins < humpBins*floorsV2 {
		power = floats.LogSumExp(bands[:min(humpBins*len(bands)/bins, len(bands))])
	}
	return (power + math.Log(max(float64(bins)/64, 1))) / 2
}

// withoutMaskedLines takes the logarithms of equal bands' powers. One that holds a masked
// line gets the power of the HI's segment there, which is without it.
func withoutMaskedLines(bands [64]float64, reference object, bins int) [64]float64 {
	masked, shares := make([]bool, bins), numbers(reference["shares"])
	for _, r := range objectsAt(reference, "masked") {
		for i := int(number(r, "from")); i < min(int(number(r, "to")), bins); i++ {
			masked[i] = true
		}
	}
	kept := func(upTo int) int {
		return len(slices.DeleteFunc(slices.Clone(masked[:upTo]), func(m bool) bool { return m }))
	}
	for i := range bands {
		from, to := i*bins/len(bands), (i+1)*bins/len(bands)
		if slices.Contains(masked[from:to], true) {
			segment := min(kept((from+to)/2)*len(shares)/kept(bins), len(shares)-1)
			bands[i] = min(bands[i], math.Log(shares[segment]*number(reference, "power")+math.SmallestNonzeroFloat32))
		}
	}
	return bands
}

// toFloors joins the logarithms of 64 powers into those of fewer amplitudes.
func toFloors(bands []float64) (floors []float64) {
	for group := range slices.Chunk(bands, len(bands)/floorsV2) {
		floors = append(floors, (floats.LogSumExp(group)-math.Log(float64(len(group))))/2)
	}
	return floors
}

func (old stateV1) rise(channel int) []float64 {
	rise := old.Health.Rises[channel][:]
	if bands := old.Memory.Pool.Bands; len(bands) == 64 {
		return append(rise, toFloors(bands)...)
	}
	return rise
}
