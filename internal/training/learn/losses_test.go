package learn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"edged/internal/testkit"
)

const lossTolerance = 1e-5

func testBackend(t *testing.T) compute.Backend {
	t.Helper()
	backend, err := newBackend(testkit.Library())
	testkit.Check(t, err)
	t.Cleanup(backend.Finalize)
	return backend
}

func wantLoss(t *testing.T, loss func(a, b *graph.Node) *graph.Node, a, b any, want float64) {
	t.Helper()
	value, err := graph.CallOnce(testBackend(t), loss, a, b)
	testkit.Check(t, err)
	if got := float64(value.Value().(float32)); !(math.Abs(got-want) < lossTolerance) {
		t.Errorf("got %g, want %g", got, want)
	}
}

// plainContrast is equation 1 as printed, averaged over the steps.
func plainContrast(r, other [][]float64) (loss float64) {
	for t := range r {
		denominator := 0.0
		for u := range r {
			denominator += math.Exp(floats.Dot(r[t], other[u]))
			if u != t {
				denominator += math.Exp(floats.Dot(r[t], r[u]))
			}
		}
		loss -= math.Log(math.Exp(floats.Dot(r[t], other[t]))/denominator) / float64(len(r))
	}
	return loss
}

func TestHierarchicalContrastIsAlgorithmOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	var views [2][][]float64
	var narrow [2][][]float32
	for v := range views {
		for range 8 {
			x, y := rng.NormFloat64(), rng.NormFloat64()
			views[v], narrow[v] = append(views[v], []float64{x, y}),
				append(narrow[v], []float32{float32(x), float32(y)})
		}
	}
	want := 0.0
	for range 4 {
		want += (plainContrast(views[0], views[1]) + plainContrast(views[1], views[0])) / 2 / 4
		for v, view := range views {
			views[v] = nil
			for i := 1; i < len(view); i += 2 {
				views[v] = append(views[v], []float64{max(view[i-1][0], view[i][0]), max(view[i-1][1], view[i][1])})
			}
		}
	}
	wantLoss(t, hierarchicalContrast, [][][]float32{narrow[0]}, [][][]float32{narrow[1]}, want)
}

func TestLMMDIsEquationFour(t *testing.T) {
	k := func(a, b float64) (sum float64) {
		for _, width := range kernelWidths {
			sum += math.Exp(-(a - b) * (a - b) / (2 * width * width))
		}
		return sum
	}
	weights := slices.Collect(slices.Chunk(appendWeights(nil, []float64{0.1, 0.3, 1}, []float64{0.2, 0.8}, false), 5))
	// Sources predict 0.9, 0.7 and 0.2; targets 0.6 and 0.4.
	healthy := 0.05*0.05*k(0.9, 0.9) + 0.15*0.15*k(0.7, 0.7) + 2*0.05*0.15*k(0.9, 0.7) + 0.2*0.2*k(0.6, 0.6) -
		2*0.2*(0.05*k(0.9, 0.6)+0.15*k(0.7, 0.6))
	degrading := k(0.2, 0.2) + 0.8*0.8*k(0.4, 0.4) - 2*0.8*k(0.2, 0.4)
	wantLoss(t, lmmd, [][]float32{{0.9, 0.7, 0.2, 0.6, 0.4}}, [][][]float32{weights}, healthy+degrading)
}

func TestWithoutTheHIItIsAPlainMMD(t *testing.T) {
	want := []float32{0.25, 0.25, 0.25, 0.25, -0.5, -0.5, 0, 0, 0, 0, 0, 0}
	if got := appendWeights(nil, []float64{0, 0.1, 0.9, 1}, []float64{0, 1}, true); !slices.Equal(got, want) {
		t.Errorf("weights %v", got)
	}
}

func TestRegressionAndRises(t *testing.T) {
	estimates, truths := [][]float32{{0.9, 0.5, 0.6}, {0.2, 0.5, 0.1}}, [][]float32{{1, 0.5, 0.3}, {0.4, 0.5, 0.1}}
	wantLoss(t, func(a, b *graph.Node) *graph.Node {
		return regression(a, b, true)
	}, estimates, truths, (0.1+0.3+0.2)/6)
	wantLoss(t, func(a, b *graph.Node) *graph.Node {
		return regression(a, b, false)
	}, estimates, truths, (0.01+0.09+0.04)/6)
	wantLoss(t, func(a, _ *graph.Node) *graph.Node { return rises(a) }, estimates, truths, (0.1+0.3)/2)
}

// wantGradient compares a loss's gradient in its first input with central differences.
func wantGradient(t *testing.T, loss func(a, b *graph.Node) *graph.Node, aShape, bShape []int) {
	const step, tolerance = 2e-3, 2e-3
	rng := rand.New(rand.NewPCG(2, 0))
	random := func(shape []int) []float32 {
		size := 1
		for _, length := range shape {
			size *= length
		}
		values := make([]float32, size)
		for i, rank := range rng.Perm(size) { // apart, so that no step changes which is the largest
			values[i] = float32(rank) / float32(size)
		}
		return values
	}
	a, b := random(aShape), random(bShape)
	exec := model.MustNewExec(testBackend(t), model.NewStore(),
		func(_ *model.Scope, a, b *graph.Node) (*graph.Node, *graph.Node) {
			value := loss(a, b)
			return value, autodiff.Gradient(value, a)[0]
		})
	at := func(i int, shift float32) [][]float32 {
		shifted := slices.Clone(a)
		shifted[i] += shift
		outputs, err := call(exec, tensor(shifted, aShape...), tensor(b, bShape...))
		testkit.Check(t, err)
		return outputs
	}
	gradient := at(0, 0)[1]
	if slices.Max(gradient)-slices.Min(gradient) < 20*tolerance {
		t.Fatalf("the gradient %v is too small to tell", gradient)
	}
	for i, got := range gradient {
		want := (at(i, step)[0][0] - at(i, -step)[0][0]) / (2 * step)
		if math.Abs(float64(got-want)) > tolerance*max(1, math.Abs(float64(want))) {
			t.Errorf("value %d: gradient %g, finite difference %g", i, got, want)
		}
	}
}

func TestGradients(t *testing.T) {
	wantGradient(t, hierarchicalContrast, []int{1, 8, 3}, []int{1, 8, 3})
	wantGradient(t, func(predictions, weights *graph.Node) *graph.Node {
		return lmmd(predictions, graph.AddScalar(weights, -0.5))
	}, []int{2, 6}, []int{2, 2, 6})
}

func TestDistancesAreWassersteins(t *testing.T) {
	// The same values in another order are no distance away; then a quarter moves by 2.
	encoding := func(values ...float32) []float32 { return append(slices.Repeat(values, encodingWidth/4), 9) }
	distance := distanceFromFirst([][]float32{encoding(0, 1, 3, 3), encoding(3, 0, 3, 1), encoding(0, 1, 3, 5)})
	got := []float64{distance(0), distance(1), distance(2), distance(2)}
	if want := []float64{0, 0, 0.5, 0.5}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSubdomainsAreAFixedPointOfKMeans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hi := append(rapid.SliceOf(rapid.Float64Range(0, 1)).Draw(t, "hi"), 0, 1)
		labels := splitSubdomains(hi)
		var clusters [subdomains][]float64
		for i, label := range labels {
			clusters[label] = append(clusters[label], hi[i])
		}
		middle := (stat.Mean(clusters[0], nil) + stat.Mean(clusters[1], nil)) / 2
		if len(clusters[1]) == 0 || slices.Max(clusters[0]) > middle+1e-9 || slices.Min(clusters[1]) < middle-1e-9 {
			t.Fatalf("clusters %v", clusters)
		}
	})
}
