package learn

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"edged/internal/training/life"
)

// encodingCost is that of one variant, in the unit of a part's.
const encodingCost = 2

func (s Settings) hiwsanParts() (encoder, predictor part) {
	return part{"encoder", s.EncoderSteps, 22}, part{"predictor", s.PredictorSteps, 1}
}

// variantCounts returns how many variants to draw of the sources and of the targets.
func (s Settings) variantCounts(targets int) (int, int) {
	if targets == 0 {
		return s.Variants, 0
	}
	return s.Variants, s.Variants/4 + 1
}

// train runs both stages, and returns the distance at which a source typically ends.
func (n *hiwsan) train(labelled, unlabelled []*life.Life, adapting bool) (distanceScale float64, err error) {
	sourceCount, targetCount := n.settings.variantCounts(len(unlabelled))
	sources := n.sequences(labelled, sourceCount, n.drawSource)
	targets := n.sequences(unlabelled, targetCount, n.drawTarget)
	encoder, predictor := n.settings.hiwsanParts()
	if err := n.pretrain(encoder, slices.Concat(sources, targets)); err != nil {
		return 0, err
	}
	all, err := n.encodeAll(slices.Concat(sources, targets))
	if err != nil {
		return 0, err
	}
	if !adapting {
		if err := n.standardise(all[:len(sources)]); err != nil {
			return 0, err
		}
	}
	var ends []float64
	for _, e := range all[:len(sources)] {
		ends = append(ends, e.distance(len(e.encodings)-1))
	}
	slices.Sort(ends)
	return stat.Quantile(0.5, stat.Empirical, ends, nil), n.align(predictor, all[:len(sources)], all[len(sources):])
}

func (n *hiwsan) sequences(lives []*life.Life, count int, draw func([]*course) sequence) (all []sequence) {
	var courses []*course
	for _, l := range lives {
		if n.settings.Paper {
			all = append(all, rawSequence(l))
		} else {
			courses = append(courses, newCourse(l))
		}
	}
	for len(courses) > 0 && len(all) < count {
		all = append(all, draw(courses))
	}
	return all
}
