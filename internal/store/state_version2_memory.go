package store

import "math"

// memoryToVersion2 turns the pace of the wear into the growth of the damage. In version 1 the
// alarm came with the onset, and the pace held the age at which the level reached each step.
func memoryToVersion2(state object) {
	const degrading, critical, levelStep, criticalRatio = 2, 3, 0.025, 2.25
	memory := child(state, "model_memory")
	if memory == nil {
		return
	}
	pool, pace, stage := child(memory, "pool"), child(memory, "pace"), number(memory, "stage")
	now, level, climb := number(pace, "now"), number(pool, "level"), child(pace, "level")
	growth := object{
		"age": now, "stage": stage, "recent": [2]float64{level, level}, "trend": level,
		"level": object{"now": level, "peak": max(level, 0)},
	}
	if reached := numbers(climb["at"]); stage >= degrading && len(reached) > 0 {
		alarmed := max(now-number(state, "onset_hours"), 0)
		growth["alarmed"], growth["growing"] = alarmed, alarmed
		growth["level"] = object{"now": level, "peak": max(level, number(pool, "lowest")+number(pool, "rise"), 0)}
		growth["kurtosis"] = object{"peak": kurtosisRise(state)}
		step := int(max(math.Log(criticalRatio)-number(climb, "start"), 0) / levelStep)
		if stage == critical {
			growth["critical"] = min(max(now-reached[min(step, len(reached)-1)], 0), alarmed)
		}
	}
	memory["growth"], memory["observed"] = growth, growth
	for _, key := range []string{"pace", "stage", "estimate"} {
		delete(memory, key)
	}
}

// kurtosisRise returns the logarithm of the largest of any channel, from a state of version 1.
func kurtosisRise(state object) (largest float64) {
	const kurtosis = 2
	channels, _ := child(state, "health")["rises"].([]any)
	for _, channel := range channels {
		if rises := numbers(channel); len(rises) > kurtosis {
			largest = max(largest, rises[kurtosis])
		}
	}
	return largest
}
