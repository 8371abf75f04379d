package diagnosis

import (
	"fmt"
	"slices"

	"edged/dsp"
)

const (
	// A part's evidence is a cumulative sum (CUSUM). A snapshot adds its surprise beyond
	// the allowance, within these bounds. So a name needs six snapshots at least, and a
	// loud defect that is heard in more than one of four gets it in the end.
	allowance, mostGained, mostLost = 7, 3, 1
	// That is one whose amplitude is this share of the RMS. A healthy raceway's waviness is far
	// fainter, and comes and goes, so a faint defect must be heard more often than not.
	loudShare      = 0.25
	evidenceToName = 18
	// A slew without a detection counts this much of a steady snapshot.
	slewShare = 0.25
	// Another part takes the name over with this much more evidence.
	takeOverMultiple = 2
	// A name outside an alarm is withdrawn after this many snapshots without a detection.
	missesToWithdraw = 100
	// Healthy teeth strike too, so a mesh is named only once its depth has doubled, and in an alarm.
	meshSnapshots, meshGrowth = 200, 2
)

// State is a bearing's diagnosis. Its JSON form is stored with every snapshot.
type State struct {
	// Fault is "" while no part is named.
	Fault Part `json:"fault,omitzero"`
	// Hz, ExpectedHz and Harmonics are from the Fault's latest detection.
	Hz         float64 `json:"hz,omitzero"`
	ExpectedHz float64 `json:"expected,omitzero"`
	Harmonics  int     `json:"harmonics,omitzero"`
	Misses     int     `json:"misses,omitzero"`
	// Sums holds the evidence for each of the Parts, towards taking the name.
	Sums [len(Parts)]float32 `json:"sums,omitzero"`
	// MeshDepth is the gear mesh's mean over the first MeshCount snapshots outside an alarm.
	MeshDepth float32 `json:"mesh_depth,omitzero"`
	MeshCount int     `json:"mesh_count,omitzero"`
	// Basis is the inner race's line at the usual speed, which any correction of the geometry moves.
	Basis float64 `json:"basis,omitzero"`
}

// Rebase drops a diagnosis that was made for another geometry.
func (s *State) Rebase(m Mechanics) {
	var basis float64
	if m.Diagnosable() {
		basis = dsp.FourDigits(m.At(m.RPM).InnerRace)
	}
	if basis != s.Basis {
		*s = State{Basis: basis}
	}
}

// Remount drops what was usual for the old mounting. The name stands.
func (s *State) Remount() { s.MeshDepth, s.MeshCount = 0, 0 }

// Circumstances say how a snapshot's detections came about.
type Circumstances struct {
	RMS float64
	// Slewing is true if the machine rested too. A slew is short, and need not pass the defect.
	Slewing bool
	// Alarmed lets a name stand without detections: spreading damage buries its own harmonics.
	Alarmed bool
}

// Add takes the detections of a snapshot in which the machine turned.
func (s *State) Add(detections []Detection, c Circumstances) {
	alarmed := c.Alarmed
	var defects []Detection
	for _, d := range detections {
		if d.Name == GMF {
			s.learnMesh(d, alarmed)
		}
		if d.Surprise > allowance && d.Lookalike == "" && s.severe(d, alarmed) {
			defects = append(defects, d)
		}
	}
	s.Misses = min(s.Misses+1, missesToWithdraw)
	if i := slices.IndexFunc(defects, func(d Detection) bool { return d.Part == s.Fault }); i >= 0 {
		s.note(defects[i])
		// Of two faults of like strength, the one that was named first keeps the name.
		if !defects[0].Outweighs(defects[i]) {
			defects = defects[i:]
		}
	}
	s.gather(defects, c)
	if s.Fault == "" || s.Misses == missesToWithdraw && !alarmed {
		s.Fault, s.Hz, s.ExpectedHz, s.Harmonics, s.Misses = "", 0, 0, 0, 0
	}
}

func (s *State) learnMesh(d Detection, alarmed bool) {
	if s.MeshCount < meshSnapshots && !alarmed {
		s.MeshCount++
		s.MeshDepth += (float32(d.Found.Depth()) - s.MeshDepth) / float32(s.MeshCount)
	}
}

func (s *State) severe(d Detection, alarmed bool) bool {
	grown := alarmed && s.MeshCount > 0 && d.Found.Depth() >= meshGrowth*float64(s.MeshDepth)
	return d.Severity() >= 1 && (grown || d.Name != GMF)
}

// gather counts the first of a snapshot's defects for its part, and against the others.
func (s *State) gather(defects []Detection, c Circumstances) {
	needed := float32(evidenceToName)
	if s.Fault != "" {
		needed *= takeOverMultiple
	}
	for i, part := range Parts {
		switch {
		case len(defects) == 0 && c.Slewing:
			s.Sums[i] = max(s.Sums[i]-mostLost*slewShare, 0)
		case len(defects) == 0:
			s.Sums[i] = max(s.Sums[i]-mostLost, 0)
		case defects[0].Part != part:
			s.Sums[i] = max(s.Sums[i]-mostGained, 0)
		case part != s.Fault:
			strength := defects[0].G / (loudShare * c.RMS)
			most := min(max(mostGained*strength*strength, mostLost), mostGained)
			s.Sums[i] += float32(min(defects[0].Surprise-allowance, most))
		}
		if s.Sums[i] >= needed {
			s.note(defects[0])
			s.Sums = [len(Parts)]float32{}
		}
	}
}

func (s *State) note(d Detection) {
	s.Fault, s.Misses = d.Part, 0
	s.Hz, s.ExpectedHz, s.Harmonics = dsp.FourDigits(d.Found.Hz), dsp.FourDigits(d.Hz), d.Found.Harmonics()
}

// Evidence returns what the Fault rests on, as one clause for people.
func (s *State) Evidence() string {
	verb := "repeat"
	if s.Misses > 0 {
		verb = "last repeated"
	}
	return fmt.Sprintf("impacts %s at %g Hz with %d harmonics, and its line is at %g Hz",
		verb, s.Hz, s.Harmonics, s.ExpectedHz)
}
