package simd

import "golang.org/x/sys/cpu"

func hardwarePaths() []path {
	switch x := cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return nil
	case x.HasAVX512F && x.HasAVX512DQ && x.HasBMI2:
		return []path{avx512, avx2}
	}
	return []path{avx2}
}

var avx2 = path{
	name: "avx2",
	activations: [...]activationKernels{
		Identity: {lookUp: lookUpAVX2},
		Tanh:     {tanhAVX2, tanhLookUpAVX2, tanhSlopeAVX2, tanhAddSlopesAVX2},
		ReLU:     {reluAVX2, reluLookUpAVX2, reluSlopeAVX2, reluAddSlopesAVX2},
	},
	exp: expAVX2, flush: flushAVX2, scale: scaleAVX2, addScaled: addScaledAVX2, adam: adamAVX2,
	chain: chainAVX2, addRows: addRowsAVX2, clearRows: clearRowsAVX2, hasNaN: hasNaNAVX2,
	dot: vectorDot, transpose: vectorTranspose, band: bandAVX2, project: projectAVX2, combine: combineAVX2,
	sparse: sparseAVX2, heads: headsAVX2, logSoftmaxOfFour: logSoftmaxOfFourAVX2,
	tiles: []tileFamily{
		{cols: 64, thin: true, heights: []tileKernel{tile1x64AVX2}},
		{cols: 32, thin: true, heights: []tileKernel{tile1x32AVX2, tile2x32AVX2}},
		{cols: 16, strided: true, heights: []tileKernel{
			tile1x16AVX2, tile2x16AVX2, tile3x16AVX2, tile4x16AVX2, tile5x16AVX2, tile6x16AVX2,
		}},
		{cols: 8, masked: 7, heights: []tileKernel{
			tile1x8AVX2, tile2x8AVX2, tile3x8AVX2, tile4x8AVX2, tile5x8AVX2, tile6x8AVX2,
		}},
	},
}

var avx512 = path{
	name: "avx512",
	activations: [...]activationKernels{
		Identity: {lookUp: lookUpAVX512},
		Tanh:     {tanhAVX512, tanhLookUpAVX512, tanhSlopeAVX512, tanhAddSlopesAVX512},
		ReLU:     {reluAVX512, reluLookUpAVX512, reluSlopeAVX512, reluAddSlopesAVX512},
	},
	exp: expAVX512, flush: flushAVX512, scale: scaleAVX512, addScaled: addScaledAVX512, adam: adamAVX512,
	chain: chainAVX2, addRows: addRowsAVX512, clearRows: clearRowsAVX512, hasNaN: hasNaNAVX2,
	dot: vectorDot, transpose: vectorTranspose, band: bandAVX2, project: projectAVX2, combine: combineAVX2,
	sparse: sparseAVX2, heads: headsAVX2, logSoftmaxOfFour: logSoftmaxOfFourAVX2,
	tiles: []tileFamily{
		{cols: 64, heights: []tileKernel{
			tile1x64AVX512, tile2x64AVX512, tile3x64AVX512, tile4x64AVX512, tile5x64AVX512, tile6x64AVX512,
		}},
		{cols: 48, masked: 15, heights: []tileKernel{
			tile1x48AVX512, tile2x48AVX512, tile3x48AVX512, tile4x48AVX512, tile5x48AVX512, tile6x48AVX512,
		}},
		{cols: 32, masked: 15, heights: []tileKernel{
			tile1x32AVX512, tile2x32AVX512, tile3x32AVX512, tile4x32AVX512, tile5x32AVX512, tile6x32AVX512,
		}},
		{cols: 16, masked: 15, heights: []tileKernel{
			tile1x16AVX512, tile2x16AVX512, tile3x16AVX512, tile4x16AVX512, tile5x16AVX512, tile6x16AVX512,
		}},
	},
}

var headsAVX2 = map[int]headKernels{1: {8, head1AVX2, headGradients1AVX2}, 4: {12, head4AVX2, headGradients4AVX2}}

var sparseAVX2 = []sparseFamily{
	{64, sparseMultiply64AVX2, sparseAddOuters64AVX2},
	{32, sparseMultiply32AVX2, sparseAddOuters32AVX2},
	{16, sparseMultiply16AVX2, sparseAddOuters16AVX2},
	{8, sparseMultiply8AVX2, sparseAddOuters8AVX2},
}

// vectorDot moves to float64 every 4,096 terms, so its error does not grow with the length.
func vectorDot(x, y []float32) float64 {
	total := 0.0
	for len(x) >= 64 {
		var sums [8]float64
		length := min(len(x)&^63, 4096)
		dotAVX2(&sums, &x[0], &y[0], length)
		total = total + sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]
		x, y = x[length:], y[length:]
	}
	return total + plainDot(x, y)
}

func vectorTranspose(dst, src []float32, rows, cols int) {
	for row := 0; row+8 <= rows && cols >= 8; row += 8 {
		transposeAVX2(&dst[row], &src[row*cols], 4*rows, 4*cols, cols/8)
	}
	plainTranspose(dst, src, rows, cols, rows&^7, cols&^7)
}
