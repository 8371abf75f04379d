package learn

import (
	"context"
	"slices"

	"github.com/gomlx/gomlx/ml/model"

	"edged/infer/modelinput"
	"edged/internal/monitor"
	"edged/internal/training/life"
)

// AsThePaperHasIt trains one model in its paper's form, which no gateway can run,
// and returns its forecasts for each point of each test life. It is HIWSAN if the
// settings have predictor steps, and the lives must then hold their raw samples.
func AsThePaperHasIt(ctx context.Context, job Job, tests []*life.Life) (all [][]monitor.Forecast, err error) {
	job.Settings.Paper = true
	t, err := newTrainer(ctx, job.Library, job.Settings, 0, func(int) {})
	if err != nil {
		return nil, err
	}
	defer t.release()
	var forecast func(*life.Life) ([]monitor.Forecast, error)
	if job.Settings.PredictorSteps > 0 {
		n := newHIWSAN(t, len(job.Labelled[0].Points[0].Raw), 0)
		defer n.whole.Finalize()
		_, err = n.train(job.Labelled, job.Unlabelled, false)
		forecast = n.forecastRaw
	} else {
		n := newASH(t, 0)
		err = n.train(job.Labelled, job.Unlabelled, false)
		forecast = n.forecastRecent
	}
	for i := 0; err == nil && i < len(tests); i++ {
		var forecasts []monitor.Forecast
		forecasts, err = forecast(tests[i])
		all = append(all, forecasts)
	}
	return all, err
}

func (n *hiwsan) forecastRaw(l *life.Life) (forecasts []monitor.Forecast, err error) {
	encodings, left, err := n.run(rawSequence(l).inputs)
	if err != nil {
		return nil, err
	}
	distance := distanceFromFirst(encodings)
	for i := range encodings {
		forecasts = append(forecasts, monitor.Forecast{RULHIWSAN: &left[i], Distance: distance(i)})
	}
	return forecasts, nil
}

func (n *ash) forecastRecent(l *life.Life) ([]monitor.Forecast, error) {
	exec := model.MustNewExec(n.backend, n.store, n.left)
	defer exec.Finalize()
	c := newCurve(l)
	forecasts := slices.Repeat([]monitor.Forecast{{RULASH: new(float32(1))}}, len(l.Points))
	unobserved := len(l.Points) - len(c.roots)
	for first := c.onset; first < len(c.roots); first += ashBatch {
		inputs := make([]modelinput.ASHInput, ashBatch)
		for i := range inputs {
			inputs[i] = c.paperInput(min(first+i, len(c.roots)-1))
		}
		left, err := call(exec, n.stack(inputs...)...)
		if err != nil {
			return nil, err
		}
		for i := range min(ashBatch, len(c.roots)-first) {
			forecasts[unobserved+first+i].RULASH = &left[0][i]
		}
	}
	return forecasts, nil
}
