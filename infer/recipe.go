package infer

import (
	"fmt"
	"slices"
	"strings"

	"edged/infer/modelinput"
)

// Recipe names each step that shapes a bundle's inputs, in the order of the data: the
// PSD, the HI with its baseline, the onset, the models' own inputs, and the growth of
// the damage. A step whose output changes needs a new name, and its test says so.
const Recipe = "welch-hann-4096/ash-hi-2/onset-2/" + modelinput.Recipe + "/growth-1"

// releasedRecipes are those of earlier releases whose inputs have kept their shape, scale and meaning.
var releasedRecipes = []string{"sorted-log-bands-64/log-time-32/spread-200"}

func checkRecipe(recipe string) error {
	if recipe == Recipe || slices.Contains(releasedRecipes, recipe) {
		return nil
	}
	unknown := slices.DeleteFunc(strings.Split(recipe, "/"), func(step string) bool {
		return slices.Contains(strings.Split(Recipe, "/"), step)
	})
	return fmt.Errorf("%s asks for the input recipe %.200q, and this edged makes %q, without %.100q: "+
		"train it with this release's `train`",
		ManifestFile, recipe, Recipe, strings.Join(unknown, ", "))
}
