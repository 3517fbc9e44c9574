//go:build !amd64 && !arm64

package simd

func hardwarePaths() []path { return nil }
