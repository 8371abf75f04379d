package ads131m

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Registers.
const (
	regID    = 0x00
	regMode  = 0x02
	regClock = 0x03
	regGain  = 0x04
	regCfg   = 0x06
	// regBlocker holds the DC-blocking filter's setting.
	regBlocker = 0x08
	// regChannel is the first of each channel's five: input, offset and gain.
	regChannel = 0x09
)

const (
	// modeSetting has 24-bit words, the input CRC and the SPI timeout on, and clears RESET.
	modeSetting = 0x1110
	// modeUnchecked turns the input CRC off, whichever word length the chip reads it with.
	modeUnchecked = 0x0100
	// clockSetting has high resolution and an oversampling ratio of 2048.
	clockSetting = 0x0012

	resetTime = time.Millisecond
	// unsettledSamples follow a change of rate; the chip does not hold them back.
	unsettledSamples = 4
	// attempts lets a setup succeed on a bus that corrupts the odd frame. A chip that
	// was left with another word length may take one, by answering its reset too soon.
	attempts = 3
)

type register struct{ address, value uint16 }

// registers lists all that shapes the samples. The first two are written; the
// rest must have their reset values.
func registers(channels int) []register {
	all := []register{{regMode, modeSetting}, {regClock, (1<<channels-1)<<8 | clockSetting}, {regGain, 0},
		{regCfg, 0x0600}, {regBlocker, 0}}
	for c := range uint16(channels) {
		for i, value := range []uint16{0, 0, 0, 0x8000, 0} {
			all = append(all, register{regChannel + 5*c + uint16(i), value})
		}
	}
	return all
}

// configure takes the chip from any state to sampling.
func (d *Dev) configure() (err error) {
	for range attempts {
		err = d.setRegisters()
		if err == nil {
			return d.awaitSettled()
		}
	}
	// Another chip of the family has frames of another length, which would explain any failure.
	if id, idErr := d.readID(shortestFrame); idErr == nil && isFamily(id) {
		return cmp.Or(d.checkID(id), err)
	}
	return err
}

func (d *Dev) setRegisters() error {
	if err := d.reset(); err != nil {
		return err
	}
	id, err := d.readID(d.frameBytes())
	if err != nil {
		return err
	}
	if err := d.checkID(id); err != nil {
		return err
	}
	for _, r := range d.registers[:2] {
		if _, err := d.exchange(cmdWrite|r.address<<addressShift, r.value); err != nil {
			return err
		}
	}
	return d.verify()
}

// reset checks no CRC, because the chip may have been left with another kind, or another word length.
func (d *Dev) reset() error {
	// Such a chip would find our CRC bad too, and ignore the reset. It obeys a write regardless.
	for _, words := range [][]uint16{{cmdUnlock}, {cmdWrite | regMode<<addressShift, modeUnchecked}, {cmdReset}} {
		if _, err := d.transfer(d.frameBytes(), words...); err != nil {
			return err
		}
	}
	d.board.SleepUntil(d.board.Now() + resetTime)
	answer, err := d.transfer(d.frameBytes(), cmdNull)
	if err == nil && answer&^0xF != resetDone {
		return fmt.Errorf("no chip answers (a reset gave 0x%04X): "+
			"check its power, its 8.192 MHz clock and the SPI wires", answer)
	}
	return err
}

// readID works in frames that are too short for the chip, as only a reset does not.
func (d *Dev) readID(frameBytes int) (uint16, error) {
	if _, err := d.transfer(frameBytes, cmdRead|regID<<addressShift); err != nil {
		return 0, err
	}
	return d.transfer(frameBytes, cmdNull)
}

func isFamily(id uint16) bool { return id>>12 == 2 }

func (d *Dev) checkID(id uint16) error {
	switch channels := int(id >> 8 & 0xF); {
	case !isFamily(id):
		return fmt.Errorf("the chip's ID is 0x%04X, which is no ADS131M0x: check source.kind", id)
	case channels != d.opts.Channels:
		return fmt.Errorf(`the chip is an ADS131M0%d: set source.kind = "ads131m0%[1]d"`, channels)
	}
	return nil
}

// verify reads the registers back. The chip obeys a write even if its CRC is bad.
func (d *Dev) verify() error {
	if _, err := d.exchange(cmdRead | d.registers[0].address<<addressShift); err != nil {
		return err
	}
	for i, r := range d.registers {
		command := uint16(cmdNull)
		if i+1 < len(d.registers) {
			command = cmdRead | d.registers[i+1].address<<addressShift
		}
		value, err := d.exchange(command)
		if err != nil {
			return err
		}
		if value != r.value {
			return fmt.Errorf("register 0x%02X reads back as 0x%04X, not 0x%04X: check the wire to DIN",
				r.address, value, r.value)
		}
	}
	return nil
}

func (d *Dev) awaitSettled() error {
	if _, err := d.awaitEdge(0); err != nil { // those of the old rate
		return err
	}
	for range unsettledSamples {
		if _, err := d.exchange(cmdNull); err != nil && !errors.Is(err, errCRC) {
			return err
		}
		if err := d.awaitConversion(); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dev) awaitConversion() error {
	for deadline := d.board.Now() + silentFor; ; {
		timed, err := d.awaitEdge(deadline)
		if timed || err != nil {
			return err
		}
		if d.edgeless > 0 {
			return d.errNoEdges()
		}
	}
}
