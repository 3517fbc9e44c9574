package results

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/nlpodyssey/safetensors"

	"github.com/gridtruth/gridtruth/env/state"
)

// Snapshots show a run state by state at a few moments of training, from step 0 to its last
// evaluation. They cover states 0 to States−1, which are those of the world's first boards.
type Snapshots struct {
	States, Actions int
	Steps           []int64   // by frame
	Policy          []float32 // [frame][state][action]: the policy that is scored
	Value           []float32 // [frame][state]: its exact value, which may be infinite
	Gap             []float32 // [frame][state]: V* − Σ π Q*, what its action loses against the best
	Visits          []float32 // [frame][state]: training steps taken from the state so far
}

// Frame is one moment of Snapshots.
type Frame struct {
	Step                       int64
	Policy, Value, Gap, Visits []float32
}

// Frame returns the ith moment, which shares the Snapshots' memory.
func (s *Snapshots) Frame(i int) Frame {
	part := func(all []float32, width int) []float32 { return all[i*width : (i+1)*width] }
	return Frame{s.Steps[i], part(s.Policy, s.States*s.Actions), part(s.Value, s.States), part(s.Gap, s.States), part(s.Visits, s.States)}
}

// State saves or restores the frames so far.
func (s *Snapshots) State(archive *state.Archive) {
	state.Growing(archive, "steps", &s.Steps)
	for _, tensor := range s.tensors() {
		state.Growing(archive, tensor.name, tensor.values)
		archive.Require(tensor.name, len(*tensor.values) == tensor.size())
	}
}

type snapshotTensor struct {
	name   string
	shape  []uint64
	values *[]float32
}

func (t snapshotTensor) size() int {
	size := 1
	for _, length := range t.shape {
		size *= int(length)
	}
	return size
}

func (s *Snapshots) tensors() []snapshotTensor {
	shape := []uint64{uint64(len(s.Steps)), uint64(s.States), uint64(s.Actions)}
	return []snapshotTensor{{"policy", shape, &s.Policy}, {"value", shape[:2], &s.Value}, {"gap", shape[:2], &s.Gap}, {"visits", shape[:2], &s.Visits}}
}

// Encode returns snapshots.safetensors.
func (s *Snapshots) Encode() ([]byte, error) {
	raw := state.Save(s.State)
	steps, err := safetensors.NewTensorView(safetensors.I64, []uint64{uint64(len(s.Steps))}, raw["steps"])
	if err != nil {
		return nil, err
	}
	views := map[string]safetensors.TensorView{"steps": steps}
	for _, tensor := range s.tensors() {
		if views[tensor.name], err = safetensors.NewTensorView(safetensors.F32, tensor.shape, raw[tensor.name]); err != nil {
			return nil, err
		}
	}
	return safetensors.Serialize(views, nil)
}

// Snapshots reads a finished run's snapshots. They are nil if its world has no map, or one too
// large to draw.
func (s *Study) Snapshots(run *Run) (*Snapshots, error) {
	path := s.Path(run, SnapshotsFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil //nolint:nilnil // having none is normal
	} else if err != nil {
		return nil, err
	}
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, &DamageError{path, err.Error()}
	}
	policy, _ := file.Tensor("policy")
	if len(policy.Shape()) != 3 {
		return nil, &DamageError{path, fmt.Sprintf("its policy has shape %v", policy.Shape())}
	}
	raw := state.Entries{}
	for _, tensor := range file.Tensors() {
		raw[tensor.Name] = tensor.TensorView.Data()
	}
	snapshots := &Snapshots{States: int(policy.Shape()[1]), Actions: int(policy.Shape()[2])}
	if err := state.Restore(raw, snapshots.State); err != nil {
		return nil, &DamageError{path, err.Error()}
	}
	return snapshots, nil
}
