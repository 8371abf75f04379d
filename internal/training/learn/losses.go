package learn

import "github.com/gomlx/gomlx/core/graph"

// hierarchicalContrast is Algorithm 1's loss for two views of the same steps,
// each [batch, steps, width] with steps a power of two: the mean of contrast
// over every level of max-pooling, down to one step, where it is 0.
func hierarchicalContrast(a, b *graph.Node) *graph.Node {
	total, levels := graph.ScalarZero(a.Graph(), a.DType()), 1
	for ; a.Shape().Dim(1) > 1; levels++ {
		total = graph.Add(total, contrast(a, b))
		a, b = halve(a), halve(b)
	}
	return graph.DivScalar(total, levels)
}

func halve(x *graph.Node) *graph.Node {
	shape := x.Shape()
	return graph.ReduceMax(graph.Reshape(x, shape.Dim(0), shape.Dim(1)/2, 2, shape.Dim(2)), 2)
}

// contrast is equation 1, with each view in turn as the anchor: a step must be
// nearer to itself in the other view than to any other step of either.
func contrast(a, b *graph.Node) *graph.Node {
	both := graph.Concatenate([]*graph.Node{a, b}, 1)
	rows := both.Shape().Dim(1)
	// A step is not its own negative.
	self := graph.DiagonalWithValue(graph.Scalar(a.Graph(), a.DType(), -1e9), rows)
	similarity := graph.Add(graph.Einsum("bim,bjm->bij", both, both), graph.InsertAxes(self, 0))
	largest := graph.StopGradient(graph.ReduceAndKeep(similarity, graph.ReduceMax, 2))
	logSum := graph.Add(graph.Log(graph.ReduceAndKeep(graph.Exp(graph.Sub(similarity, largest)), graph.ReduceSum, 2)),
		largest)
	return graph.Sub(graph.ReduceAllMean(logSum), graph.ReduceAllMean(graph.ReduceSum(graph.Mul(a, b), 2)))
}

// kernelWidths are the standard deviations of the Gaussian kernels. They are
// fixed, because what they compare is always a share from 0 to 1.
var kernelWidths = []float64{0.05, 0.1, 0.2, 0.4, 0.8}

// lmmd is equation 4, averaged over a batch. predictions is [batch, samples],
// with both domains' samples in one row. weights is [batch, subdomains, samples]
// and holds HI / N for a subdomain's source samples, minus that for its target
// samples, and 0 elsewhere. The squared distance is then wᵀKw.
func lmmd(predictions, weights *graph.Node) *graph.Node {
	squared := graph.Square(graph.Sub(graph.InsertAxes(predictions, 1), graph.InsertAxes(predictions, 2)))
	kernel := graph.ZerosLike(squared)
	for _, width := range kernelWidths {
		kernel = graph.Add(kernel, graph.Exp(graph.MulScalar(squared, -0.5/(width*width))))
	}
	distances := graph.Mul(graph.Einsum("bci,bij->bcj", weights, kernel), weights)
	return graph.DivScalar(graph.ReduceAllSum(distances), predictions.Shape().Dim(0))
}

// regression is the mean squared error of equation 5 or, if absolute, the mean
// absolute error. That is what a fraction of life is scored by.
func regression(estimates, truths *graph.Node, absolute bool) *graph.Node {
	if absolute {
		return graph.ReduceAllMean(graph.Abs(graph.Sub(estimates, truths)))
	}
	return graph.ReduceAllMean(graph.Square(graph.Sub(estimates, truths)))
}

// rises is the mean total by which rows of predictions, in order of time, go up.
// The life that is left never does, which is known without any label.
func rises(predictions *graph.Node) *graph.Node {
	moments := predictions.Shape().Dim(1)
	steps := graph.Sub(columns(predictions, 1, moments), columns(predictions, 0, moments-1))
	return graph.DivScalar(graph.ReduceAllSum(graph.MaxScalar(steps, 0)), predictions.Shape().Dim(0))
}
