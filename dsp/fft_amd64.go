package dsp

import "golang.org/x/sys/cpu"

func init() {
	if cpu.X86.HasAVX {
		firstPass, laterPass = firstPassAVX, laterPassAVX
	}
}

// These do two butterflies at once, and give the same bits as the passes in Go. They check no bounds.

//go:noescape
func firstPassAVX(dst, samples []complex128, reversed []int32)

//go:noescape
func laterPassAVX(z, twiddles []complex128)
