package dp

import (
	"runtime"
	"slices"
	"sync"

	"github.com/gridtruth/gridtruth/env"
)

const (
	shortestRun    = 8       // states that are worth a loop of their own
	parallelStates = 1 << 15 // the share of a sweep that is worth a goroutine
)

// sweeper applies an operator over and over. It passes by a block of states whose inputs have not
// changed, since the backups would give the same bytes: on a large map only a band is moving.
type sweeper struct {
	op            *operator
	values, spare []float64
	answer        []float64 // what errors are measured against; may be nil
	finite        bool      // all values are

	blockStates     int
	count           int32     // sweeps so far
	inputs          graph     // by block: the other blocks that it reads
	runs            graph     // by block: where each run of states that share their terms begins
	changedAt       []int32   // by block: the last sweep that changed it
	changes, errors []float64 // by block, as of the last sweep
	due             []int32
}

// blockStates is short in a large maze, where few states move at a time and they lie scattered. A maze has few
// kinds of state, and no long runs of one kind. Anywhere else a long block is cheaper.
func (op *operator) blockStates() int {
	const short, long, large = 16, 128, 1 << 15
	states, runs := len(op.spans), 0
	for s, span := range op.spans {
		if s == 0 || span != op.spans[s-1] {
			runs++
		}
	}
	if states > large && len(op.terms) < states/4 && shortestRun*runs > states {
		return short
	}
	return long
}

func newSweeper(op *operator, values, answer []float64) *sweeper {
	blockStates := op.blockStates()
	blocks := (len(values) + blockStates - 1) / blockStates
	w := &sweeper{
		op: op, values: values, answer: answer, finite: env.AllFinite(values), blockStates: blockStates,
		inputs: graph{first: make([]int32, blocks+1)}, changedAt: make([]int32, blocks),
		runs:    graph{first: make([]int32, blocks+1)},
		changes: make([]float64, blocks), errors: make([]float64, blocks),
	}
	linked := make([]int32, blocks) // the last block that read it, plus 1
	for s, span := range op.spans {
		block := int32(s / blockStates)
		linked[block] = block + 1
		if s%blockStates == 0 || span != op.spans[s-1] {
			w.runs.to = append(w.runs.to, int32(s))
		}
		w.runs.first[block+1] = int32(len(w.runs.to))
		for _, t := range op.terms[span[0]:span[1]] {
			for _, offset := range t.offset {
				if input := (int32(s) + offset) / int32(blockStates); linked[input] != block+1 {
					linked[input], w.inputs.to = block+1, append(w.inputs.to, input)
				}
			}
		}
		w.inputs.first[block+1] = int32(len(w.inputs.to))
	}
	return w
}

// isDue reports whether a block or one of its inputs changed in this sweep or the last.
func (w *sweeper) isDue(block int32) bool {
	changed := func(b int32) bool { return w.changedAt[b] >= w.count-1 }
	return changed(block) || slices.ContainsFunc(w.inputs.from(block), changed)
}

// touchAll makes every block due, after the values were changed from outside.
func (w *sweeper) touchAll() {
	for block := range w.changedAt {
		w.changedAt[block] = w.count
	}
}

// backUp sweeps one block into out.
func (w *sweeper) backUp(block int32, out []float64, backwards bool) {
	from := int(block) * w.blockStates
	to := min(from+w.blockStates, len(out))
	switch {
	case w.finite && shortestRun*len(w.runs.from(block)) <= to-from:
		w.changes[block] = w.sweepRuns(w.runs.from(block), to, out, backwards)
	case backwards:
		w.changes[block] = w.op.sweep(w.values, out, to-1, from-1, -1)
	default:
		w.changes[block] = w.op.sweep(w.values, out, from, to, 1)
	}
	if w.changes[block] > 0 {
		w.changedAt[block] = w.count
	}
	if w.answer != nil {
		w.errors[block] = distance(out[from:to], w.answer[from:to])
	}
}

// sweepRuns sweeps the runs that begin at these states, the last of which stops short of end.
func (w *sweeper) sweepRuns(begins []int32, end int, out []float64, backwards bool) (change float64) {
	for i := range begins {
		if backwards {
			i = len(begins) - 1 - i
		}
		high := end
		if i+1 < len(begins) {
			high = int(begins[i+1])
		}
		change = max(change, w.op.sweepRun(w.values, out, int(begins[i]), high, backwards))
	}
	return change
}

// inPlace is a Gauss–Seidel sweep: each backup sees those before it. It returns the largest change.
func (w *sweeper) inPlace(backwards bool) float64 {
	w.count++
	for i := range int32(len(w.changes)) {
		block := i
		if backwards {
			block = int32(len(w.changes)) - 1 - i
		}
		if w.isDue(block) {
			w.backUp(block, w.values, backwards)
		}
	}
	return slices.Max(w.changes)
}

// synchronous is a sweep from the old values alone. Its result does not depend on how many cores share it.
func (w *sweeper) synchronous() float64 {
	w.count++
	w.spare, w.due = sized(w.spare, len(w.values)), w.due[:0]
	for block := range int32(len(w.changes)) {
		if w.isDue(block) {
			w.due = append(w.due, block)
		}
	}
	parts := max(min(runtime.GOMAXPROCS(0), len(w.due)*w.blockStates/parallelStates), 1)
	share := func(part int) {
		for _, block := range w.due[part*len(w.due)/parts : (part+1)*len(w.due)/parts] {
			w.backUp(block, w.spare, false)
		}
	}
	var group sync.WaitGroup
	for part := 1; part < parts; part++ {
		group.Go(func() { share(part) })
	}
	share(0)
	group.Wait()
	w.values, w.spare = w.spare, w.values
	return slices.Max(w.changes)
}
