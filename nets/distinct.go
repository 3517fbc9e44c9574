package nets

// Distinct numbers the distinct observations of a batch in order of appearance, so that a
// network runs once for each.
type Distinct struct {
	rowAfter []int32 // by observation: its row + 1, or 0
	seen     []int32
}

// NewDistinct returns an empty numbering of observations 0 to count − 1, for batches of up to capacity.
func NewDistinct(count, capacity int) *Distinct {
	return &Distinct{rowAfter: make([]int32, count), seen: make([]int32, 0, min(count, capacity)+1)}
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

// Rows sets rows to the Row of each observation. Whether one is new is hard to predict, so it
// does not branch on that.
func (d *Distinct) Rows(rows, observations []int32) {
	rowAfter, seen, count := d.rowAfter, d.seen[:cap(d.seen)], int32(len(d.seen))
	for i, observation := range observations {
		after := rowAfter[observation]
		isNew := (after - 1) >> 31 // −1 or 0
		seen[count] = observation
		count -= isNew
		after |= count & isNew
		rowAfter[observation], rows[i] = after, after-1
	}
	d.seen = seen[:count]
}

// Reset forgets every observation, in time proportional to their number.
func (d *Distinct) Reset() {
	for _, observation := range d.seen {
		d.rowAfter[observation] = 0
	}
	d.seen = d.seen[:0]
}
