package publish

import (
	"math"
	"time"
)

const (
	// A default Mosquitto sends a QoS 1 subscriber 20 at a time, may wait 40 ms on TCP for their
	// acknowledgements, and drops what exceeds its queue of 1000. Rates are in messages a second.
	batchSize   = 16
	fastestRate = 400
	slowestRate = 1

	// Four cuts take the fastest rate under 100, the limit of AWS IoT.
	rateCut = 0.7
	// rateGrowth, per second, makes up for a cut in 70 s. A limit then costs a second in as many.
	rateGrowth = 0.005
	// burstSeconds of the rate go out at once.
	burstSeconds = 0.1
	// cutPause lets a broker's allowance fill again.
	cutPause = 500 * time.Millisecond
)

// pace finds the rate that a broker takes: cut at each loss, and slowly growing back.
// The zero value is the fastest.
type pace struct {
	cutTo float64
	cutAt time.Time
	// next is when the next burst may go.
	next time.Time
}

func (p *pace) rate(now time.Time) float64 {
	if p.cutTo == 0 {
		return fastestRate
	}
	return min(p.cutTo*math.Exp(rateGrowth*now.Sub(p.cutAt).Seconds()), fastestRate)
}

// burst returns how many messages may go at once.
func (p *pace) burst(now time.Time) int { return min(max(int(p.rate(now)*burstSeconds), 1), batchSize) }

func (p *pace) spend(now time.Time, messages int) {
	p.next = now.Add(time.Duration(float64(messages) / p.rate(now) * float64(time.Second)))
}

func (p *pace) cut(now time.Time) {
	p.cutTo = max(rateCut*p.rate(now), slowestRate)
	p.cutAt = now
	p.next = now.Add(cutPause)
}
