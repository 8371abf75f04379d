package eval

import (
	"context"
	"fmt"
	"math"

	"edged/internal/modelbundle"
	"edged/internal/training/life"
)

// An adapted bundle is clearly worse if its error has grown by both of these,
// which is more than another seed does.
const (
	worseByShare  = 0.15
	worseByAmount = 0.015
)

// Change holds a mean error before and after adapting.
type Change struct {
	Measure       string
	Before, After float64
}

// Compare scores two bundles on lives that failed, and returns an error if the
// second is clearly worse.
func Compare(ctx context.Context, before, after *modelbundle.Bundle, lives []*life.Life) (changes []Change, err error) {
	var scores [2][]Score
	for i, bundle := range []*modelbundle.Bundle{before, after} {
		scores[i], err = Run(ctx, bundle, lives...)
		if err != nil {
			return nil, err
		}
	}
	for _, c := range []Change{
		{"MAE of rul_hiwsan", mean(scores[0], hiwsanMAE), mean(scores[1], hiwsanMAE)},
		{"RMSE of rul_ash after onset", math.Sqrt(mean(scores[0], ashAfterOnset)),
			math.Sqrt(mean(scores[1], ashAfterOnset))},
	} {
		if math.IsNaN(c.Before + c.After) {
			continue
		}
		changes = append(changes, c)
		if c.After > c.Before*(1+worseByShare) && c.After > c.Before+worseByAmount {
			err = fmt.Errorf("the adapted bundle is refused: on the source lives, the %s goes from %.3f to %.3f. "+
				"Keep the bundle that you have, or try a smaller --lambda",
				c.Measure, c.Before, c.After)
		}
	}
	was := meanHours(scores[0], unaidedPhase.model)
	is := meanHours(scores[1], unaidedPhase.model)
	if was != nil && is != nil {
		const measure = "share of readings in alarm whose interval holds the truth"
		changes = append(changes, Change{measure, was.Coverage, is.Coverage})
	}
	return changes, err
}
