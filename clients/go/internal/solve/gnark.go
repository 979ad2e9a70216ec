package solve

import (
	"math/big"
	"slices"

	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint/solver"

	"proofmill/internal/curve"
)

func solveWithGnark(
	circuit *curve.Circuit, assignment witness.Witness, options []solver.Option, commit CommitFunc,
) (*Solution, error) {
	hint := func(_ *big.Int, inputs, outputs []*big.Int) error {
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
	wires, err := circuit.Solve(assignment, append(slices.Clone(options), solver.OverrideHint(commitmentHint, hint)))
	if err != nil {
		return nil, err
	}
	circuit.ToPlain(wires, wires)
	return &Solution{Wires: wires}, nil
}
