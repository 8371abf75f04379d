package learn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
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
			views[v], narrow[v] = append(views[v], []float64{x, y}), append(narrow[v], []float32{float32(x), float32(y)})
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
	source := encoded{hi: []float64{0.1, 0.3, 1}, subdomain: []int{0, 0, 1}}
	target := encoded{hi: []float64{0.2, 0.8}, subdomain: []int{0, 1}}
	var weights [][]float32
	for subdomain := range subdomains {
		weights = append(weights, target.appendWeights(source.appendWeights(nil, []int{0, 1, 2}, subdomain, +1), []int{0, 1}, subdomain, -1))
	}
	// Sources predict 0.9, 0.7 and 0.2; targets 0.6 and 0.4.
	healthy := 0.05*0.05*k(0.9, 0.9) + 0.15*0.15*k(0.7, 0.7) + 2*0.05*0.15*k(0.9, 0.7) + 0.2*0.2*k(0.6, 0.6) -
		2*0.2*(0.05*k(0.9, 0.6)+0.15*k(0.7, 0.6))
	degrading := k(0.2, 0.2) + 0.8*0.8*k(0.4, 0.4) - 2*0.8*k(0.2, 0.4)
	wantLoss(t, lmmd, [][]float32{{0.9, 0.7, 0.2, 0.6, 0.4}}, [][][]float32{weights}, healthy+degrading)
}

func TestWassersteinHI(t *testing.T) {
	// The same values in another order are no distance away; then 1/3 and 2.
	got := wassersteinHI([][]float32{{0, 1, 3}, {3, 0, 1}, {0, 2, 3}, {5, 3, 2}})
	if want := []float64{0, 0, 1.0 / 6, 1}; !floats.EqualApprox(got, want, 1e-12) {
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
