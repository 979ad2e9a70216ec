package solve

import (
	"errors"
	"math/big"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/logger"
	"github.com/consensys/gnark/std/lookup/logderivlookup"
	"github.com/consensys/gnark/std/math/emulated"
	"github.com/consensys/gnark/std/math/uints"
	"github.com/consensys/gnark/std/rangecheck"

	"proofmill/internal/curve"
	"proofmill/internal/testcircuit"
)

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

// untidyHint returns values outside the field, changes an input, and moves its integers about.
func untidyHint(modulus *big.Int, inputs, outputs []*big.Int) error {
	outputs[0].Neg(inputs[0])
	outputs[1].Lsh(modulus, 70).Add(outputs[1], inputs[0])
	outputs[2].SetInt64(5)
	outputs[2], outputs[3] = outputs[3], outputs[2]
	outputs[4] = new(big.Int).Set(inputs[1].Mul(inputs[1], inputs[1]))
	return nil
}

// gadgets uses each kind of instruction. With a Z of zero, it also divides zero by zero.
type gadgets struct {
	X, Index, Z frontend.Variable
	Checks      int
	Logs        bool
}

func (g *gadgets) Define(api frontend.API) error {
	if g.Logs {
		api.Println(g.X)
	}
	quotient := api.DivUnchecked(api.Mul(g.Z, g.X), g.Z)
	api.AssertIsBoolean(api.IsZero(api.Sub(quotient, api.Inverse(api.Add(g.X, 1)))))
	api.AssertIsBoolean(api.Xor(api.ToBinary(g.X, 32)[3], api.IsZero(g.Z)))
	hinted := must(api.NewHint(untidyHint, 5, g.X, api.Neg(g.Index)))
	api.AssertIsEqual(api.Add(hinted[0], hinted[1], hinted[2], hinted[3], hinted[4]), api.Add(5, api.Mul(g.Index, g.Index)))

	table := logderivlookup.New(api)
	for i := range 8 {
		table.Insert(api.Add(api.Mul(quotient, i), g.X, -i))
	}
	table.Lookup(g.Index, 0, g.Index)
	for i := range g.Checks {
		rangecheck.New(api).Check(api.Mul(g.X, new(big.Int).Lsh(big.NewInt(int64(i)), uint(i%150))), 200)
	}
	words := must(uints.New[uints.U32](api))
	words.Xor(words.ValueOf(g.X), words.ValueOf(g.Index))
	field := must(emulated.NewField[emulated.Secp256k1Fp](api))
	element := field.FromBits(api.ToBinary(api.Add(g.X, 1), 256)...)
	field.AssertIsEqual(field.Mul(field.Inverse(element), element), field.One())
	negative := field.Neg(field.Inverse(element))
	field.Eval([][]*emulated.Element[emulated.Secp256k1Fp]{{element, negative}, {negative, negative}, {element}}, []int{3, 1, 7})
	field.Eval([][]*emulated.Element[emulated.Secp256k1Fp]{{negative, negative, negative, negative}}, []int{3})
	return nil
}

func viewOf(id ecc.ID, definition frontend.Circuit) *curve.Circuit {
	logger.Disable()
	system := must(frontend.Compile(id.ScalarField(), r1cs.NewBuilder, definition, frontend.IgnoreUnconstrainedInputs()))
	return must(curve.View(system, groth16.NewProvingKey(id)))
}

// weightedSum stands in for a commitment's hash.
func weightedSum(number int, hashed, committed []scalar) (*big.Int, error) {
	sum := new(big.Int).Lsh(big.NewInt(int64(number+1)), 200)
	for i, value := range slices.Concat(hashed, committed) {
		sum.Add(sum, new(big.Int).Mul(curve.Integer(value), big.NewInt(int64(i+len(hashed)))))
	}
	return sum, nil
}

// options fix the one random value of a circuit with a commitment.
func options(circuit *curve.Circuit, tasks int) []solver.Option {
	chosen := []solver.Option{solver.WithHints(untidyHint), solver.WithNbTasks(tasks)}
	for id, name := range circuit.System.MHintsDependencies {
		if strings.HasSuffix(name, ".Randomize") {
			chosen = append(chosen, solver.OverrideHint(id, func(_ *big.Int, _, outputs []*big.Int) error {
				outputs[0].SetInt64(7)
				return nil
			}))
		}
	}
	return chosen
}

func withoutGnark(plan *Plan, circuit *curve.Circuit, assignment witness.Witness, tasks int) (*Solution, error) {
	config := must(solver.NewConfig(options(circuit, tasks)...))
	return plan.solveHere(circuit, must(circuit.Inputs(assignment)), &config, weightedSum)
}

// requireGnarksWires solves each witness in the memory of the one before it, in order and by levels.
func requireGnarksWires(t *testing.T, circuit *curve.Circuit, witnesses ...frontend.Circuit) {
	t.Helper()
	for _, tasks := range []int{1, 4} {
		plan := NewPlan(circuit)
		for i, values := range witnesses {
			assignment := must(frontend.NewWitness(values, circuit.ID.ScalarField()))
			expected := must(solveWithGnark(circuit, assignment, options(circuit, 1), weightedSum))
			solution := must(withoutGnark(plan, circuit, assignment, tasks))
			if !slices.Equal(solution.Wires, expected.Wires) {
				t.Errorf("the wires of witness %d on %s differ from gnark's, with %d tasks", i, circuit.ID, tasks)
			}
			solution.Release()
		}
	}
}

func TestTheWiresAreGnarks(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, id := range testcircuit.Curves {
		for _, checks := range []int{3, 2000} {
			circuit := viewOf(id, &gadgets{Checks: checks})
			requireGnarksWires(t, circuit, &gadgets{X: 0xdeadbeef, Index: 7, Z: -3}, &gadgets{X: 0, Index: 1, Z: 0})
		}
		for commitments := range 3 {
			chain := testcircuit.Chain{Rounds: 100, Step: 5, Commitments: commitments}
			requireGnarksWires(t, viewOf(id, &chain), chain.Assigned(id, 41))
		}
	}
}

// gnark's compiler gives an unknown wire the coefficient 1, so these constraints are written directly.
func TestAnUnknownWireMayHaveAnyCoefficientOnAnySide(t *testing.T) {
	system := cs.NewR1CS(0)
	blueprint := system.AddBlueprint(&constraint.BlueprintGenericR1C{})
	system.AddPublicVariable("1")
	known := system.AddSecretVariable("X")
	for _, coefficient := range []int{1, -1, 5} {
		for side := range 3 {
			var sides [3]constraint.LinearExpression
			for i := range sides {
				sides[i] = append(sides[i], system.MakeTerm(system.FromInterface(i+2), known))
			}
			sides[side] = append(sides[side], system.MakeTerm(system.FromInterface(coefficient), system.AddInternalVariable()))
			system.AddR1C(constraint.R1C{L: sides[0], R: sides[1], O: sides[2]}, blueprint)
		}
	}
	requireGnarksWires(t, must(curve.View(system, groth16.NewProvingKey(ecc.BN254))), &oneInput{X: 12345})
}

type oneInput struct{ X frontend.Variable }

func (*oneInput) Define(frontend.API) error { return nil }

func TestGnarkExplainsAFalseWitness(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	circuit := viewOf(ecc.BN254, &gadgets{Checks: 300})
	plan := NewPlan(circuit)
	for values, cause := range map[*gadgets]string{
		{X: int64(1) << 32, Index: 1, Z: 1}: "is not satisfied",
		{X: 1, Index: 8, Z: 1}:              "lookup query too large",
	} {
		for _, tasks := range []int{1, 4} {
			assignment := must(frontend.NewWitness(values, ecc.BN254.ScalarField()))
			if _, err := plan.Solve(circuit, assignment, options(circuit, tasks), weightedSum); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("expected %q with %d tasks, got %v", cause, tasks, err)
			}
		}
	}
}

// fragileHint panics on an input of more than one byte.
func fragileHint(_ *big.Int, inputs, outputs []*big.Int) error {
	outputs[0].SetBytes(inputs[0].FillBytes(make([]byte, 1)))
	return nil
}

// fragile calls that hint in a level that is large enough for gnark's goroutines to share.
type fragile struct {
	X         frontend.Variable
	IsChecked bool
}

func (f *fragile) Define(api frontend.API) error {
	if f.IsChecked {
		rangecheck.New(api).Check(f.X, 2)
	}
	square := api.Mul(f.X, f.X)
	for range 4 {
		square = api.Mul(square, api.IsZero(api.IsZero(square)))
	}
	for range 500 {
		must(api.NewHint(fragileHint, 1, square))
	}
	return nil
}

func TestAHintsPanicIsAnErrorUnlessAFalseConstraintComesFirst(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for isChecked, cause := range map[bool]string{false: "fragileHint panicked: math/big", true: "is not satisfied"} {
		circuit := viewOf(ecc.BN254, &fragile{IsChecked: isChecked})
		assignment := must(frontend.NewWitness(&fragile{X: 1 << 20}, ecc.BN254.ScalarField()))
		for _, tasks := range []int{1, 4} {
			chosen := append(options(circuit, tasks), solver.WithHints(fragileHint))
			if _, err := NewPlan(circuit).Solve(circuit, assignment, chosen, weightedSum); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("expected %q with %d tasks, got %v", cause, tasks, err)
			}
		}
	}
}

type unusedTable struct{ X frontend.Variable }

func (u *unusedTable) Define(api frontend.API) error {
	logderivlookup.New(api).Insert(u.X)
	return nil
}

func TestATableWithNoQueryIsRefusedAsGnarkRefusesIt(t *testing.T) {
	circuit := viewOf(ecc.BN254, &unusedTable{})
	assignment := must(frontend.NewWitness(&unusedTable{3}, ecc.BN254.ScalarField()))
	if _, err := NewPlan(circuit).Solve(circuit, assignment, nil, weightedSum); err == nil || !strings.Contains(err.Error(), "at least one query") {
		t.Error(err)
	}
}

type reciprocal struct{ X frontend.Variable }

func (r *reciprocal) Define(api frontend.API) error {
	api.Inverse(r.X)
	return nil
}

func TestOneIsNotDividedByZero(t *testing.T) {
	circuit := viewOf(ecc.BN254, &reciprocal{})
	assignment := must(frontend.NewWitness(&reciprocal{0}, ecc.BN254.ScalarField()))
	if _, err := NewPlan(circuit).Solve(circuit, assignment, nil, weightedSum); err == nil || !strings.Contains(err.Error(), "is not satisfied") {
		t.Error(err)
	}
}

// Such a plan would read or return what an earlier call left in the memory.
func TestAWireThatNothingGivesLeavesNoPlan(t *testing.T) {
	for _, isRead := range []bool{false, true} {
		system := cs.NewR1CS(0)
		blueprint := system.AddBlueprint(&constraint.BlueprintGenericR1C{})
		side := func(wire int) constraint.LinearExpression {
			return constraint.LinearExpression{system.MakeTerm(system.One(), wire)}
		}
		one, first, second := side(system.AddPublicVariable("1")), side(system.AddInternalVariable()), side(system.AddInternalVariable())
		system.AddR1C(constraint.R1C{L: one, R: one, O: first}, blueprint)
		if isRead {
			system.AddR1C(constraint.R1C{L: second, R: side(system.AddInternalVariable()), O: first}, blueprint)
		}
		if NewPlan(must(curve.View(system, groth16.NewProvingKey(ecc.BN254)))) != nil {
			t.Errorf("there is a plan, and isRead is %t", isRead)
		}
	}
}

func TestGnarkTakesACircuitWithLogsOrAMissingHint(t *testing.T) {
	circuit := viewOf(ecc.BN254, &gadgets{Checks: 1, Logs: true})
	assignment := must(frontend.NewWitness(&gadgets{X: 1, Index: 1, Z: 1}, ecc.BN254.ScalarField()))
	if _, err := withoutGnark(NewPlan(circuit), circuit, assignment, 1); !errors.Is(err, errLeftToGnark) {
		t.Error(err)
	}
	must(NewPlan(circuit).Solve(circuit, assignment, options(circuit, 1), weightedSum))
	circuit = viewOf(ecc.BN254, &gadgets{Checks: 1})
	if _, err := NewPlan(circuit).Solve(circuit, assignment, nil, weightedSum); err == nil || !strings.Contains(err.Error(), "untidyHint") {
		t.Error(err)
	}
}
