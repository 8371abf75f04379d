package recording

import "fmt"

// dropout says where a live signal gives way to one value for over mostLost of a snapshot, as a
// logger's does when it loses its sensor. It returns "" if there is no such place.
func dropout[T float32 | float64](samples []T, snapshotFrames int, rateHz float64) string {
	least := max(minFrames, int(mostLost*float64(snapshotFrames)))
	// A run of that length holds one of these samples.
	for at := 0; at < len(samples); at += least {
		from, to := at, at
		for from > 0 && samples[from-1] == samples[at] {
			from--
		}
		for to < len(samples) && samples[to] == samples[at] {
			to++
		}
		if to-from < least {
			continue
		}
		// A signal that is under the converter's step stands still much of the time, and is only quiet.
		if !isLive(samples[max(from-minFrames, 0):from]) && !isLive(samples[to:min(to+minFrames, len(samples))]) {
			at = to - least
			continue
		}
		return fmt.Sprintf("is stuck at exactly %.4g from %.3g s to %.3g s",
			samples[at], float64(from)/rateHz, float64(to)/rateHz)
	}
	return ""
}

// isLive reports whether most samples differ from the one before.
func isLive[T float32 | float64](samples []T) bool {
	changes := 0
	for i := 1; i < len(samples); i++ {
		if samples[i] != samples[i-1] {
			changes++
		}
	}
	return changes > len(samples)/2
}
