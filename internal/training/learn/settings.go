package learn

import (
	"errors"
	"fmt"

	"github.com/alecthomas/kong"

	"edged/internal/training/metrics"
)

// Settings are the choices of one training run. Their tags are those of the flags.
type Settings struct {
	Seed           uint64          `json:"seed"            default:"1"       help:"Seed of the weights and of every random draw."`
	Variants       int             `json:"variants"        default:"384"     help:"Stretched and mixed variants of the lives."`
	EncoderSteps   int             `json:"encoder_steps"   default:"40"      help:"Steps of HIWSAN's contrastive pre-training."`
	PredictorSteps int             `json:"predictor_steps" default:"600"     help:"Steps of HIWSAN's predictor and its alignment; 0 does not train HIWSAN."`
	ASHSteps       int             `json:"ash_steps"       default:"250"     help:"Steps of the ASH model; 0 does not train it." name:"ash-steps"`
	Folds          int             `json:"folds"           default:"3"       help:"Groups of bearings that are left out in turn to calibrate the hours; 0 does not."`
	Lambda         float64         `json:"lambda"          default:"0.01"    help:"Weight of the LMMD, when adapting."`
	Scaling        metrics.Scaling `json:"scaling"         default:"min-max" help:"Scaling of the HI that weights the LMMD: ${enum}." enum:"min-max,sigmoid,exponential"`

	Experiment `json:"experiment,omitzero" kong:"-"`
}

// Experiment departs from the default recipe, for the papers' comparisons.
type Experiment struct {
	// Paper trains each model as its paper has it. HIWSAN then takes raw samples
	// and reads the future, and the ASH model takes the last 200 values one by one.
	Paper bool `json:"paper,omitempty"`
	// StepDecay is HIWSAN's schedule: a tenth of the rate after each quarter.
	StepDecay bool `json:"step_decay,omitempty"`
	// The ablations of HIWSAN's tables 6 and 11.
	NoSampling  bool `json:"no_sampling,omitempty"`
	NoDilation  bool `json:"no_dilation,omitempty"`
	NoHierarchy bool `json:"no_hierarchy,omitempty"`
	NoHI        bool `json:"no_hi,omitempty"`
	// AgeOnly keeps the vibration from both models' answers.
	AgeOnly bool `json:"age_only,omitempty"`
	// NoLongLives keeps every variant near the length of the recorded lives.
	NoLongLives bool `json:"no_long_lives,omitempty"`
}

// Defaults returns the settings that no flag has changed.
func Defaults() (s Settings) {
	if err := kong.ApplyDefaults(&s); err != nil {
		panic(err) // the tags above are wrong
	}
	return s
}

// WithoutNetworks returns settings that fit only the hours.
func (s Settings) WithoutNetworks() Settings {
	s.PredictorSteps, s.ASHSteps, s.Folds = 0, 0, Defaults().Folds
	return s
}

func (s Settings) trainsNetworks() bool { return s.PredictorSteps+s.ASHSteps > 0 }

// maxVariants keeps their representations under 2 GB.
const maxVariants = 4000

// Validate returns an error that names the first bad setting.
func (s Settings) Validate() error {
	switch {
	case s.Variants < 1 || s.Variants > maxVariants:
		return fmt.Errorf("--variants %d: must be from 1 to %d", s.Variants, maxVariants)
	case min(s.EncoderSteps, s.PredictorSteps, s.ASHSteps) < 0:
		return fmt.Errorf("--encoder-steps %d, --predictor-steps %d, --ash-steps %d: none may be negative",
			s.EncoderSteps, s.PredictorSteps, s.ASHSteps)
	case !s.trainsNetworks() && s.Folds == 0:
		return errors.New("--predictor-steps 0, --ash-steps 0 and --folds 0 leave no model")
	case s.Folds < 0 || s.Folds == 1:
		return fmt.Errorf("--folds %d: must be 0, or 2 or more", s.Folds)
	case !(s.Lambda >= 0 && s.Lambda <= 100):
		return fmt.Errorf("--lambda %g: must be from 0 to 100", s.Lambda)
	}
	return nil
}
