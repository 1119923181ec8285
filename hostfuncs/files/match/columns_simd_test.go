//go:build goexperiment.simd && amd64

package match

import (
	"simd/archsimd"
	"testing"
)

// A processor with wider vectors would otherwise never run this loop.
func TestTheAVX2AndPortableLoopsAgree(t *testing.T) {
	if !archsimd.X86.AVX2() {
		t.Skip("the processor lacks AVX2")
	}
	agreesWithPortable(t, skipColumnsAVX2)
}
