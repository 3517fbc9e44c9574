package nets

// Distinct numbers the distinct observations of a batch in order of appearance, so that a
// network runs once for each.
type Distinct struct {
	rowAfter []int32 // by observation: its row + 1, or 0
	seen     []int32
}

// NewDistinct returns an empty numbering of observations 0 to count − 1, for batches of up to capacity.
func NewDistinct(count, capacity int) *Distinct {
	return &Distinct{rowAfter: make([]int32, count), seen: make([]int32, 0, min(count, capacity))}
}

// Observations returns the observation of each row so far.
func (d *Distinct) Observations() []int32 { return d.seen }

// Row returns an observation's row, and gives it the next one if it is new.
func (d *Distinct) Row(observation int32) int32 {
	if d.rowAfter[observation] == 0 {
		d.seen = append(d.seen, observation)
		d.rowAfter[observation] = int32(len(d.seen))
	}
	return d.rowAfter[observation] - 1
}

// Reset forgets every observation, in time proportional to their number.
func (d *Distinct) Reset() {
	for _, observation := range d.seen {
		d.rowAfter[observation] = 0
	}
	d.seen = d.seen[:0]
}
