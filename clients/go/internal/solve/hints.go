package solve

import (
	"math/big"

	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend/cs"

	"proofmill/internal/curve"
	"proofmill/internal/parallel"
)

// hint may overwrite its inputs. Its outputs start as zeros.
type hint func(w *worker, inputs, outputs []scalar) error

var commitmentHint = solver.GetHintID(cs.Bsb22CommitmentComputePlaceholder)

// hintsOf gives nil in the place of a hint that is missing.
func hintsOf(ids []solver.HintID, config *solver.Config, commit CommitFunc) []hint {
	hints := make([]hint, len(ids))
	for i, id := range ids {
		if id == commitmentHint {
			hints[i] = func(w *worker, inputs, outputs []scalar) error {
				derived, err := commitTo(w.circuit, inputs, commit)
				if err == nil {
					w.field.SetInteger(&outputs[0], derived)
				}
				return err
			}
		} else if function := config.HintFunctions[id]; function != nil {
			own := ownHints[solver.GetHintName(function)]
			hints[i] = func(w *worker, inputs, outputs []scalar) error {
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

// A hint with more inputs than this has them evaluated by all workers.
const inputsInTask = 1 << 14

func (w *worker) runHint(code []uint32) ([]uint32, error) {
	function, outputs, count := w.hints[code[1]], w.values[code[2]:][:code[3]], int(code[4])
	clear(outputs)
	if count > inputsInTask {
		return w.runLongHint(function, outputs, count, code[5:])
	}
	w.inputs = resized(w.inputs, count)
	code = w.evaluateAll(w.inputs, code[5:])
	return code, function(w, w.inputs, outputs)
}

func (w *worker) runLongHint(function hint, outputs []scalar, count int, code []uint32) ([]uint32, error) {
	w.longHint.Lock()
	defer w.longHint.Unlock()
	if w.longInputs == nil {
		w.longInputs = newLarge[scalar](w.mostInputs)
	}
	inputs := w.longInputs[:count]
	if w.workerCount == 1 {
		code = w.evaluateAll(inputs, code)
		return code, function(w, inputs, outputs)
	}
	var starts [][]uint32
	for i := range inputs {
		if i%inputsInTask == 0 {
			starts = append(starts, code)
		}
		code = skipSum(code)
	}
	parallel.RangesOn(w.workerCount, count, inputsInTask, func(begin, end int) {
		w.newWorker().evaluateAll(inputs[begin:end], starts[begin/inputsInTask])
	})
	return code, function(w, inputs, outputs)
}

// call gives a Go function integers whose words are the memory of the inputs and of w.results.
//
// If the function fails, gnark's solver names the cause. It may find a false constraint first, which this worker has
// not reached yet: gnark writes the constraints of range checks last, but puts them in early levels.
func (w *worker) call(function solver.Hint, inputs, outputs []scalar) (err error) {
	defer func() {
		if recover() != nil {
			err = errLeftToGnark
		}
	}()
	count := len(inputs) + len(outputs)
	w.integers, w.pointers = resized(w.integers, count), resized(w.pointers, count)
	w.results = resized(w.results, len(outputs))
	for i := range inputs {
		w.pointers[i] = w.integers[i].SetBits(curve.Words(&inputs[i]))
	}
	for i := range outputs {
		w.pointers[len(inputs)+i] = w.integers[len(inputs)+i].SetBits(curve.Words(&w.results[i])[:0])
	}
	given, results := w.pointers[:len(inputs):len(inputs)], w.pointers[len(inputs):]
	if function(w.modulus.Set(w.field.Integer), given, results) != nil {
		return errLeftToGnark
	}
	for i, result := range results {
		w.field.SetInteger(&outputs[i], result)
	}
	return nil
}
