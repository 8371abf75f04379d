package publish

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"edged/internal/testkit"
)

// An hour's backlog, on a virtual clock, through brokers that discard what is over their limit.
func TestThePaceStaysNearABrokersLimit(t *testing.T) {
	const seconds = 3600
	var limits, rates []string
	for _, limit := range []int{5, 20, 100, 300, 1000} {
		var p pace
		now, taken, all := time.Unix(0, 0), map[int64]int{}, 0
		for now.Unix() < seconds {
			burst := p.burst(now)
			fits := min(burst, limit-taken[now.Unix()])
			taken[now.Unix()] += fits
			all += fits
			p.spend(now, burst)
			if fits < burst {
				p.cut(now.Add(2 * firstAnswerTimeout))
			}
			now = p.next
		}
		fraction := float64(all) / seconds / float64(min(limit, fastestRate))
		limits = append(limits, fmt.Sprint(limit))
		rates = append(rates, fmt.Sprintf("%.0f", float64(all)/seconds))
		if fraction < 0.7 || fraction > 1.001 {
			t.Errorf("%.0f%% of a limit of %d", 100*fraction, limit)
		}
	}
	testkit.Table(t, "pace", "Broker's limit | "+strings.Join(limits, " | "), "Delivered | "+strings.Join(rates, " | "))
}
