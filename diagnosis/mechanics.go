package diagnosis

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Mechanics is what is known of a bearing and its machine. The zero value knows
// nothing. Its tags are those of the config's keys and of the flags.
type Mechanics struct {
	RPM             float64   `toml:"rpm" name:"rpm" placeholder:"30" help:"The bearing's usual speed."`
	Rollers         int       `toml:"rollers" placeholder:"61" help:"Rollers or balls in one row."`
	RollerMM        float64   `toml:"roller_mm" name:"roller-mm" placeholder:"12" help:"Their diameter."`
	PitchMM         float64   `toml:"pitch_mm" name:"pitch-mm" placeholder:"234" help:"Diameter of the circle through their centres."`
	ContactAngleDeg float64   `toml:"contact_angle_deg" placeholder:"45" help:"0 for a radial bearing, 90 for a thrust bearing."`
	OuterRingTurns  bool      `toml:"outer_ring_turns" help:"The outer ring turns, and not the inner one."`
	GearTeeth       int       `toml:"gear_teeth" placeholder:"78" help:"Teeth of a gear that turns with the bearing."`
	PinionTeeth     int       `toml:"pinion_teeth" placeholder:"18" help:"Teeth of the gear that meshes with it."`
	DriveHz         []float64 `toml:"drive_hz" placeholder:"17" help:"Lines of the motor or the drive at --rpm, which are never named."`
	TachoChannel    int       `toml:"tacho_channel" placeholder:"3" help:"The channel with a tachometer's or an encoder's pulses."`
	TachoPulses     float64   `toml:"tacho_pulses_per_turn" name:"tacho-pulses-per-turn" placeholder:"300" help:"Their count in one turn of the bearing."`
	PowerKW         float64   `toml:"power_kw" name:"power-kw" placeholder:"75" help:"The machine's rated power, for its ISO 20816-3 zone."`
	Support         string    `toml:"support" placeholder:"rigid" help:"Its support, rigid or flexible, likewise."`
}

// Limits of what can be described.
const (
	slowestRPM, fastestRPM = 0.01, 200_000
	fewest, most           = 3, 2000
	mostDriveLines         = 16
	// A pulse is counted for certain with two samples on it, and two before the next.
	samplesPerPulse = 4
)

// Check returns an error that names the key at fault.
func (m Mechanics) Check() error {
	geometry := m.Rollers != 0 || m.RollerMM != 0 || m.PitchMM != 0 || m.ContactAngleDeg != 0 ||
		m.OuterRingTurns || m.GearTeeth != 0 || m.PinionTeeth != 0 || len(m.DriveHz) > 0
	rated := m.PowerKW != 0 || m.Support != ""
	tacho := m.TachoChannel != 0 || m.TachoPulses != 0
	switch {
	case (geometry || rated || tacho || m.RPM != 0) && !(m.RPM >= slowestRPM && m.RPM <= fastestRPM):
		return fmt.Errorf("rpm = %g: give the bearing's usual speed, from %g to %d", m.RPM, slowestRPM, fastestRPM)
	case rated && !(m.PowerKW > 0 && m.PowerKW < math.Inf(1)):
		return fmt.Errorf("power_kw = %g: give the machine's rated power, above 0", m.PowerKW)
	case rated && m.Support != rigid && m.Support != flexible:
		return fmt.Errorf("support = %q: must be %q or %q", m.Support, rigid, flexible)
	case tacho && m.TachoChannel < 1:
		return fmt.Errorf("tacho_channel = %d: give the channel with the pulses, counted from 1", m.TachoChannel)
	case tacho && !(m.TachoPulses > 0 && m.TachoPulses < math.Inf(1)):
		return fmt.Errorf("tacho_pulses_per_turn = %g: give the pulses in one turn of the bearing, above 0",
			m.TachoPulses)
	case geometry:
		return m.checkGeometry()
	}
	return nil
}

// CheckPulseRate returns an error if the tachometer's pulses come too fast for a sample rate.
func (m Mechanics) CheckPulseRate(rateHz float64) error {
	pulseHz, mostHz := m.RPM/60*m.TachoPulses, rateHz/samplesPerPulse
	if pulseHz <= mostHz {
		return nil
	}
	return fmt.Errorf("tacho_pulses_per_turn = %g: at rpm = %g that is %.4g pulses a second, "+
		"and sampling at %g Hz can count %g; use fewer marks, or a pulse divider",
		m.TachoPulses, m.RPM, pulseHz, rateHz, mostHz)
}

func (m Mechanics) checkGeometry() error {
	// Drawings round their diameters, and the rollers of a full complement touch.
	const crowding = 1.02
	countable := func(n int) bool { return n >= fewest && n <= most }
	impossible := func(hz float64) bool { return !(hz > 0 && hz < 1e6) }
	switch {
	case !countable(m.Rollers):
		return fmt.Errorf("rollers = %d: give the number in one row, from %d to %d", m.Rollers, fewest, most)
	case !(m.RollerMM > 0 && m.RollerMM < m.PitchMM && m.PitchMM <= 1000*m.RollerMM):
		return fmt.Errorf("roller_mm = %g, pitch_mm = %g: give both diameters; "+
			"the pitch circle's is the larger, by up to 1000 times", m.RollerMM, m.PitchMM)
	case float64(m.Rollers)*m.RollerMM > crowding*math.Pi*m.PitchMM:
		return fmt.Errorf("rollers = %d: that many of %g mm do not fit a pitch circle of %g mm; count one row",
			m.Rollers, m.RollerMM, m.PitchMM)
	case !(m.ContactAngleDeg >= 0 && m.ContactAngleDeg <= 90):
		return fmt.Errorf("contact_angle_deg = %g: must be from 0 to 90", m.ContactAngleDeg)
	case m.GearTeeth != 0 && !countable(m.GearTeeth):
		return fmt.Errorf("gear_teeth = %d: must be from %d to %d", m.GearTeeth, fewest, most)
	case m.PinionTeeth != 0 && m.GearTeeth == 0:
		return errors.New("pinion_teeth: this needs gear_teeth")
	case m.PinionTeeth != 0 && !countable(m.PinionTeeth):
		return fmt.Errorf("pinion_teeth = %d: must be from %d to %d", m.PinionTeeth, fewest, most)
	case len(m.DriveHz) > mostDriveLines || slices.ContainsFunc(m.DriveHz, impossible):
		return fmt.Errorf("drive_hz = %.100v: list up to %d frequencies, above 0 and under 1 MHz",
			fmt.Sprint(m.DriveHz), mostDriveLines)
	}
	return nil
}

// Diagnosable reports whether the geometry and the speed are known.
func (m Mechanics) Diagnosable() bool { return m.Rollers > 0 && m.RPM > 0 }

// Frequencies are those of pure rolling, in Hz. Mesh and Pinion are 0 without the teeth.
type Frequencies struct {
	Rotation, Cage, OuterRace, InnerRace float64
	// Roller is twice a roller's spin: its defect meets both races in each turn.
	Roller       float64
	Mesh, Pinion float64
	// turning is the race that moves through the load.
	turning Part
}

// At returns the frequencies of a Diagnosable bearing at a speed.
func (m Mechanics) At(rpm float64) Frequencies {
	rotation, ratio := rpm/60, m.RollerMM/m.PitchMM*math.Cos(m.ContactAngleDeg*math.Pi/180)
	pastOuter, pastInner := rotation/2*(1-ratio), rotation/2*(1+ratio)
	f := Frequencies{
		Rotation: rotation, Cage: pastOuter,
		OuterRace: float64(m.Rollers) * pastOuter, InnerRace: float64(m.Rollers) * pastInner,
		Roller: rotation * m.PitchMM / m.RollerMM * (1 - ratio*ratio), Mesh: rotation * float64(m.GearTeeth),
		turning: InnerRace,
	}
	if m.OuterRingTurns {
		f.Cage, f.turning = pastInner, OuterRace
	}
	if m.PinionTeeth > 0 {
		f.Pinion = f.Mesh / float64(m.PinionTeeth)
	}
	return f
}

// Line is a defect frequency: the rate at which a damaged part strikes.
type Line struct {
	Part Part
	// Name is the field's for it, such as BPFO.
	Name string
	Hz   float64
}

// The names of the lines.
const (
	BPFO       = "BPFO"
	BPFI       = "BPFI"
	TwiceBSF   = "2×BSF"
	FTF        = "FTF"
	GMF        = "GMF"
	PinionTurn = "pinion"
)

// Lines returns each part's. A gear has two: the mesh, for wear of all its teeth,
// and the pinion's rotation, for one bad tooth.
func (f Frequencies) Lines() []Line {
	all := []Line{
		{Cage, FTF, f.Cage}, {Roller, TwiceBSF, f.Roller},
		{OuterRace, BPFO, f.OuterRace}, {InnerRace, BPFI, f.InnerRace},
		{Gear, GMF, f.Mesh}, {Gear, PinionTurn, f.Pinion},
	}
	return slices.DeleteFunc(all, func(l Line) bool { return l.Hz == 0 })
}
