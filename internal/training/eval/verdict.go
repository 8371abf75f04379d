package eval

import (
	"fmt"
	"math"
	"slices"
)

// conclude returns the report's opening sentences. They go by the failed lives that training did not see.
func (r *Report) conclude() []string {
	fair := slices.DeleteFunc(unseen(r.Lives), func(s Score) bool { return !s.Failed })
	if len(fair) == 0 {
		return []string{"No verdict: that needs a life that ended in failure, " +
			"and that the bundle has not learned from."}
	}
	sentences := []string{fmt.Sprintf("Failed lives that the bundle had not seen: %d.", len(fair))}
	sentences = append(sentences, concludeHours(fair)...)
	sentences = append(sentences, concludeHIWSAN("", fair), concludeHIWSAN(" at 2 kHz", unseen(r.Slow)))
	return slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" })
}

func concludeHours(scores []Score) (sentences []string) {
	for _, p := range []phase{wholeLife, unaidedPhase} {
		h := meanHours(scores, p.model)
		if h == nil {
			continue
		}
		against := ""
		if byAge := meanHours(scores, p.ageOnly); byAge != nil {
			against = fmt.Sprintf(", which %s age alone (%.1f)", compared(h.OffBy, byAge.OffBy), byAge.OffBy)
		}
		sentences = append(sentences, fmt.Sprintf(
			"Over the %s, rul_hours counts down in %.0f%% of the lives scored. "+
				"It is typically off by a factor of %.1f%s. Its 80%% interval holds the truth in %.0f%% "+
				"of the readings, "+
				"with ends %.1f times apart.", p.name, 100*h.Falls, h.OffBy, against, 100*h.Coverage, h.Ratio))
	}
	if sentences == nil {
		return []string{"rul_hours was not given: that needs an alarm, or an expected life."}
	}
	return sentences
}

// concludeHIWSAN goes by the expected life where there is one.
func concludeHIWSAN(rate string, scores []Score) string {
	mae := mean(scores, informedMAE)
	byAge := mean(scores, informedAgeMAE)
	if math.IsNaN(mae) {
		mae = mean(scores, hiwsanMAE)
		byAge = mean(scores, ageMAE)
	}
	if math.IsNaN(mae) {
		return ""
	}
	return fmt.Sprintf("rul_hiwsan%s has a mean error of %.3f, which %s age alone (%.3f).",
		rate, mae, compared(mae, byAge), byAge)
}

func compared(mistake, baseline float64) string {
	if mistake < baseline {
		return "beats"
	}
	return "DOES NOT BEAT"
}
