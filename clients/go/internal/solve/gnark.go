package solve

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint/solver"

	"proofmill/internal/curve"
)

// withoutPanic keeps a hint from ending the program, which it would on one of the goroutines of gnark's solver.
// gnark's own hints panic on some false witnesses.
func withoutPanic(name string, function solver.Hint) solver.Hint {
	return func(modulus *big.Int, inputs, outputs []*big.Int) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the hint %s panicked: %v", name, cause)
			}
		}()
		return function(modulus, inputs, outputs)
	}
}

func solveWithGnark(
	circuit *curve.Circuit, assignment witness.Witness, options []solver.Option, commit CommitFunc,
) (*Solution, error) {
	config, err := solver.NewConfig(options...)
	if err != nil {
		return nil, err
	}
	config.HintFunctions[commitmentHint] = func(_ *big.Int, inputs, outputs []*big.Int) error {
		values := make([]scalar, len(inputs))
		for i, input := range inputs {
			circuit.Field.SetInteger(&values[i], input)
		}
		derived, err := commitTo(circuit, values, commit)
		if err == nil {
			outputs[0].Set(derived)
		}
		return err
	}
	options = slices.Clone(options)
	for id, name := range circuit.System.MHintsDependencies {
		if function := config.HintFunctions[id]; function != nil {
			options = append(options, solver.OverrideHint(id, withoutPanic(name, function)))
		}
	}
	wires, err := circuit.Solve(assignment, options)
	if err != nil {
		return nil, err
	}
	circuit.ToPlain(wires, wires)
	return &Solution{Wires: wires}, nil
}
