package env

// Observations is all that an agent may know of a world before it acts: what each state
// looks like, and what can be done there. States that look alike share one observation,
// so they share a table entry and a network evaluation.
type Observations struct {
	Kind       string    // "onehot", "coords", "view" or "features"
	Of         []int32   // by state: its observation
	Actions    []int32   // by observation: the number of actions
	MaxActions int       // the width of a row of probabilities or Q values
	Width      int       // a network's inputs
	Features   []float32 // [observation][Width]; nil if observation i is the one-hot vector i
}

// Count returns the number of distinct observations.
func (o *Observations) Count() int { return len(o.Actions) }
