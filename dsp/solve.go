package dsp

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// solveNormal overwrites b with the x of Ax = b, and reports whether A is positive definite.
// The upper triangle of A lies row by row in a, and is overwritten. Unlike mat.Cholesky, it does not allocate.
func solveNormal(a, b []float64) bool {
	n := len(b)
	factor, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: a})
	if ok {
		lapack64.Potrs(factor, blas64.General{Rows: n, Cols: 1, Stride: 1, Data: b})
	}
	return ok
}
