package env

// A world past one of these limits is refused before its table is allocated.
const (
	MaxStates    = 1 << 22 // a 2048 × 2048 grid
	MaxPairs     = 1 << 25 // states × the most actions in any: the size of a dense policy
	MaxOutcomes  = 1 << 26
	MaxFeatures  = 1 << 27  // distinct observations × a network's inputs
	MaxFileBytes = 32 << 20 // so that a fault on its last line is found within two seconds
	// MaxReward bounds a reward's magnitude, so that its square still fits a network's float32.
	MaxReward = 1e15
)
