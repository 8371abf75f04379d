package emulator

import (
	"math"
	"time"

	"gonum.org/v1/gonum/floats"
)

const (
	adsModulatorHz = 8.192e6 / 2
	// adsSincRatio is where the sinc³ stage stops, and a plain mean takes over.
	adsSincRatio = 1024
	adsNoiseV    = 4.25e-6
	// adsFinePoints is how finely one box of the sinc³ is followed.
	adsFinePoints = 4
)

// adsSpline is the impulse response of a sinc³: three boxes convolved.
var adsSpline = func() (taps [3 * adsFinePoints]float64) {
	for i := range taps {
		x := math.Abs((float64(i)+0.5)/adsFinePoints - 1.5)
		taps[i] = 0.75 - x*x
		if x > 0.5 {
			taps[i] = (1.5 - x) * (1.5 - x) / 2
		}
	}
	floats.Scale(1/floats.Sum(taps[:]), taps[:])
	return taps
}()

func (c *ADS131M0x) oversampling() int { return 128 << (c.registers[adsClock] >> 2 & 7) }

func (c *ADS131M0x) period(at time.Duration) time.Duration {
	return c.board.clockPeriod(float64(c.oversampling())/adsModulatorHz, at)
}

func (c *ADS131M0x) restartFilter(at time.Duration) {
	c.nextConversion, c.unsettled = at+c.period(at), 3
}

// convertUntil finishes the conversions that end by a time.
func (c *ADS131M0x) convertUntil(until time.Duration) {
	for ; c.nextConversion <= until; c.nextConversion += c.period(c.nextConversion) {
		if c.standby {
			continue
		}
		// DRDY runs at half its rate while data go unread.
		c.unread++
		if c.unread%2 == 1 {
			c.lastEdge = c.nextConversion
		}
		if c.queued == len(c.fifo) && !c.DropNewest {
			c.fifo[0], c.queued = c.fifo[1], 1
		}
		if c.queued < len(c.fifo) {
			for channel := range c.Channels {
				c.fifo[c.queued][channel] = c.convert(channel)
			}
			c.queued++
		}
		c.unsettled = max(c.unsettled-1, 0)
	}
}

func (c *ADS131M0x) convert(channel int) int32 {
	if c.registers[adsClock]>>(8+channel)&1 == 0 {
		return 0
	}
	boxes := max(c.oversampling()/adsSincRatio, 1)
	step := c.period(c.nextConversion) / time.Duration(boxes*adsFinePoints)
	volts := 0.0
	for i := range len(adsSpline) + (boxes-1)*adsFinePoints {
		weight := 0.0
		for box := range boxes {
			if tap := i - box*adsFinePoints; tap >= 0 && tap < len(adsSpline) {
				weight += adsSpline[tap] / float64(boxes)
			}
		}
		volts += weight * c.board.front.volts(channel, c.nextConversion-time.Duration(i)*step, boardCouplingHz)
	}
	volts = volts/float64(1+c.unsettled) + adsNoiseV*c.board.rng.NormFloat64()

	own := c.registers[adsFirstChannel+adsChannelRegisters*channel:]
	offset := int32(uint32(own[1])<<16|uint32(own[2])) >> 8
	trim := float64(uint32(own[3])<<8|uint32(own[4])>>8) / 0x800000
	gain := float64(int(1) << (c.registers[adsGain] >> (4 * channel) & 7))
	return quantise((volts*gain/1.2*0x800000-float64(offset))*trim, -0x800000, 0x7FFFFF)
}
