package simd

// Every arm64 processor has NEON. Only the matrix product uses it.
func hardwarePaths() []path {
	neon := portable
	neon.name = "neon"
	neon.tiles = []tileFamily{
		{cols: 16, heights: []tileKernel{tile1x16NEON, tile2x16NEON, tile3x16NEON, tile4x16NEON}},
		{cols: 4, heights: []tileKernel{tile1x4NEON, tile2x4NEON, tile3x4NEON, tile4x4NEON}},
	}
	return []path{neon}
}
