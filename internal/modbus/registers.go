package modbus

import (
	"math"
	"slices"
	"time"

	"edged/diagnosis"
	"edged/internal/monitor"
	"edged/internal/plant"
)

// BlockSize is the distance between two bearings' registers. The gateway's own come first.
const BlockSize = 100

// docs/reference/plant.md has the map. A PLC's program depends on it: add at the end of a list, and move nothing.
const (
	mapVersion = 1
	// unknown is -1 as a signed word. Two of them are a NaN.
	unknown = 0xffff
	// The heartbeat stays positive as a signed word.
	lastHeartbeat = math.MaxInt16

	// Offsets in a bearing's block.
	statusAt, readingAt, floatsAt = 0, 4, 20
)

// block is a hundred registers.
type block [BlockSize]uint16

func unknownBlock() (b block) {
	for i := range b {
		b[i] = unknown
	}
	return b
}

func gatewayBlock(v plant.Verdict, blocks int) block {
	var status, stage uint16
	for _, b := range v.Bearings {
		status = max(status, uint16(b.Status))
		stage = max(stage, uint16(b.Stage))
	}
	heartbeat := 1 + uint16(v.Uptime/time.Second%lastHeartbeat)
	registers := unknownBlock()
	copy(registers[:], []uint16{heartbeat, status, stage, uint16(blocks), mapVersion})
	return registers
}

func bearingBlock(b plant.Bearing) block {
	registers := unknownBlock()
	copy(registers[statusAt:], []uint16{uint16(b.Status), uint16(b.Stage), flag(b.Acknowledged), uint16(b.Life)})
	r := b.Reading
	if r == nil {
		return registers
	}
	copy(registers[readingAt:], []uint16{uint16(r.ConditionCode), partCode(r.Fault), uint16(r.FaultyChannels)})
	for i, value := range floatsOf(r) {
		if value != nil {
			bits := math.Float32bits(float32(*value))
			registers[floatsAt+2*i], registers[floatsAt+2*i+1] = uint16(bits>>16), uint16(bits)
		}
	}
	return registers
}

func floatsOf(r *monitor.Reading) []*float64 {
	var velocity *float64
	for _, c := range r.ChannelFigures {
		if c.VelocityMMS != nil && (velocity == nil || *c.VelocityMMS > *velocity) {
			velocity = c.VelocityMMS
		}
	}
	return []*float64{
		r.HI, r.HIThreshold, r.RULHours, r.RULHoursLow, r.RULHoursHigh, &r.RunningHours,
		r.RMSG, r.LevelRatio, r.Kurtosis, velocity, r.RPM,
	}
}

var partCodes = []diagnosis.Part{
	1: diagnosis.OuterRace, 2: diagnosis.InnerRace, 3: diagnosis.Roller, 4: diagnosis.Cage, 5: diagnosis.Gear,
}

func partCode(fault *string) uint16 {
	if fault == nil {
		return unknown
	}
	return uint16(slices.Index(partCodes, diagnosis.Part(*fault))) // -1 is unknown
}

func flag(set bool) uint16 {
	if set {
		return 1
	}
	return 0
}

// read returns registers of one moment, or nil if they reach beyond the map. bearings names the blocks.
func read(v plant.Verdict, bearings []string, address, count int) []uint16 {
	if address+count > BlockSize*(1+len(bearings)) {
		return nil
	}
	var registers []uint16
	for number := address / BlockSize; number*BlockSize < address+count; number++ {
		b := unknownBlock()
		if number == 0 {
			b = gatewayBlock(v, len(bearings))
		}
		for _, bearing := range v.Bearings {
			if number > 0 && bearing.Name == bearings[number-1] {
				b = bearingBlock(bearing)
			}
		}
		registers = append(registers, b[:]...)
	}
	return registers[address%BlockSize:][:count]
}
