package monitor

import "edged/diagnosis"

// ByPart returns each part's amplitude.
func (a Defects) ByPart() map[diagnosis.Part]*float64 {
	return map[diagnosis.Part]*float64{
		diagnosis.OuterRace: a.BPFO, diagnosis.InnerRace: a.BPFI, diagnosis.Roller: a.BSF,
		diagnosis.Cage: a.FTF, diagnosis.Gear: a.GMF,
	}
}
