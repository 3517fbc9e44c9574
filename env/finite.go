package env

// Finite reports whether x is neither infinite nor NaN.
func Finite(x float64) bool { return x-x == 0 }

// AllFinite reports whether every value is Finite.
func AllFinite[T float32 | float64](values []T) bool {
	for _, value := range values {
		if !Finite(float64(value)) {
			return false
		}
	}
	return true
}
