// Command generate writes the assembly kernels of package simd. Run it with `go generate ./internal/simd`.
//
// Each x86 kernel is described once, for any vector width. Every lane does the same operations in
// the same order, which is why AVX2 and AVX-512 give the same bytes.
package main

import (
	"log"

	asm "github.com/mmcloughlin/avo/build"
)

func main() {
	asm.ConstraintExpr("amd64")
	avx2, avx512 := newISA("AVX2", 8), newISA("AVX512", 16)

	for rows := 1; rows <= 6; rows++ {
		avx2.tile(rows, 2, false)
		avx512.tile(rows, 4, false)
		avx512.tile(rows, 3, true)
		avx512.tile(rows, 2, true)
		avx2.tile(rows, 1, true)
		avx512.tile(rows, 1, true)
	}
	avx2.tile(1, 8, false)
	avx2.tile(1, 4, false)
	avx2.tile(2, 4, false)

	for _, set := range []isa{avx2, avx512} {
		set.arithmetic()
		set.layers()
		set.adam()
		set.peak()
	}

	// Both paths share these, so a sum has one order.
	avx2.dot()
	avx2.hasNaN()
	avx2.chain()
	avx2.logSoftmaxOfFour()
	avx2.headOfOne()
	avx2.headGradients(1)
	avx2.headGradients(4)
	avx2.headOfFour()
	avx2.band()
	avx2.project()
	avx2.combine()
	for vectors := 8; vectors > 0; vectors /= 2 {
		avx2.sparse(vectors, vectors == 1)
	}
	avx2.transpose()

	asm.Generate()

	if err := writeNEON("../kernels_arm64"); err != nil {
		log.Fatal(err)
	}
}
