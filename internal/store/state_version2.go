package store

import "math"

// toVersion2 writes down what version 1 left to the constants of its program: the
// bins that each baseline masks, and the band of its levels.
func toVersion2(state object, setup string) error {
	for _, diagnosis := range objectsAt(state, "diagnosis") {
		votesToSums(diagnosis)
	}
	for _, line := range objectsAt(state, "health", "speeds", "profile", "channels", "indicator", "reference",
		"masked") {
		bin := number(line, "bin")
		reach := 3 + 0.03*bin
		clear(line)
		line["from"] = max(math.Round(bin-reach)-1, 0)
		line["to"] = math.Round(bin+reach+1) - 1
	}
	memoryToVersion2(state)
	return healthToVersion2(state, segmentOf(setup)/2)
}

// votesToSums keeps the named part, and the evidence for the next. The usual depths
// were of another envelope, and the detector needs none but the mesh's, which it learns.
func votesToSums(diagnosis object) {
	var sums [5]float64
	for i, part := range []string{"outer_race", "inner_race", "roller", "cage", "gear"} {
		if diagnosis["suspect"] == part {
			sums[i] = min(number(diagnosis, "votes"), 17) // one short of a name
		}
	}
	diagnosis["sums"] = sums
	for _, key := range []string{"suspect", "votes", "learning", "usual"} {
		delete(diagnosis, key)
	}
}
