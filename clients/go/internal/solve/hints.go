package solve

import (
	"math/big"

	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend/cs"

	"proofmill/internal/curve"
	"proofmill/internal/parallel"
)

// hint may overwrite its inputs. Its outputs start as zeros.
type hint func(w *worker, inputs, outputs []scalar) error

var commitmentHint = solver.GetHintID(cs.Bsb22CommitmentComputePlaceholder)

// hintsOf returns nil if a hint that the system needs is missing.
func hintsOf(system *constraint.System, config *solver.Config, commit CommitFunc) map[solver.HintID]hint {
	hints := map[solver.HintID]hint{}
	for id := range system.MHintsDependencies {
		function := config.HintFunctions[id]
		switch {
		case id == commitmentHint:
			hints[id] = func(w *worker, inputs, outputs []scalar) error {
				derived, err := commitTo(w.circuit, inputs, commit)
				if err == nil {
					w.field.SetInteger(&outputs[0], derived)
				}
				return err
			}
		case function == nil:
			return nil
		default:
			own := ownHints[solver.GetHintName(function)]
			hints[id] = func(w *worker, inputs, outputs []scalar) error {
				if own != nil && own(w, inputs, outputs) {
					return nil
				}
				return w.call(function, inputs, outputs)
			}
		}
	}
	return hints
}

// commitTo takes the inputs of a commitment's hint: its number, the values that are hashed with it, and the
// committed values.
func commitTo(circuit *curve.Circuit, inputs []scalar, commit CommitFunc) (*big.Int, error) {
	number := int(inputs[0][0])
	hashed := len(circuit.Commitments[number].PublicAndCommitmentCommitted)
	return commit(number, inputs[1:1+hashed], inputs[1+hashed:])
}

// runHint reads calldata that is its own length, the hint's ID, a count of inputs, the inputs, and the range of
// its output wires.
func (w *worker) runHint(_ *constraint.PackedInstruction, calldata []uint32) error {
	const inputsInTask = 1 << 14
	function, count, rest := w.hints[solver.HintID(calldata[1])], int(calldata[2]), calldata[3:]
	firstWire, endWire := calldata[calldata[0]-2], calldata[calldata[0]-1]
	if function == nil {
		return errLeftToGnark
	}
	var values []scalar
	if size := count + int(endWire-firstWire); count <= inputsInTask {
		w.values = resized(w.values, size)
		values = w.values
		w.evaluateAll(values[:count], rest)
	} else {
		w.longHint.Lock()
		defer w.longHint.Unlock()
		w.longInputs = resizedLarge(w.longInputs, size)
		values = w.longInputs
		w.evaluateInTasks(values[:count], rest, inputsInTask)
	}
	outputs := values[count:]
	clear(outputs)
	if err := function(w, values[:count], outputs); err != nil {
		return err
	}
	for i := range outputs {
		w.set(firstWire+uint32(i), &outputs[i])
	}
	return nil
}

func (w *worker) evaluateAll(values []scalar, calldata []uint32) {
	for i := range values {
		calldata = w.evaluate(&values[i], calldata)
	}
}

func (w *worker) evaluateInTasks(values []scalar, calldata []uint32, grain int) {
	var starts [][]uint32
	for i := range values {
		if i%grain == 0 {
			starts = append(starts, calldata)
		}
		calldata = calldata[1+termWords*calldata[0]:]
	}
	parallel.RangesOn(len(w.workers), len(values), grain, func(_, begin, end int) {
		(&worker{run: w.run, field: w.field}).evaluateAll(values[begin:end], starts[begin/grain])
	})
}

// call gives a Go function integers whose words are the scalars' own memory.
func (w *worker) call(function solver.Hint, inputs, outputs []scalar) error {
	count := len(inputs) + len(outputs)
	w.integers, w.pointers = resized(w.integers, count), resized(w.pointers, count)
	for i := range inputs {
		w.pointers[i] = w.integers[i].SetBits(curve.Words(&inputs[i]))
	}
	for i := range outputs {
		w.pointers[len(inputs)+i] = w.integers[len(inputs)+i].SetBits(curve.Words(&outputs[i])[:0])
	}
	given, results := w.pointers[:len(inputs):len(inputs)], w.pointers[len(inputs):]
	if err := function(w.modulus.Set(w.field.Integer), given, results); err != nil {
		return err
	}
	// The function may have put one output's integer in the place of another, so none is stored until all are read.
	w.results = resized(w.results, len(outputs))
	for i, result := range results {
		w.field.SetInteger(&w.results[i], result)
	}
	copy(outputs, w.results)
	return nil
}
