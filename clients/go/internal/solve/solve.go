// Package solve computes a circuit's wires from its inputs, by the instructions that gnark's compiler wrote.
//
// It gives the values that gnark's solver gives, with less work. The divisions of a level share one inversion,
// the wires stay plain integers, as hints and provers want them, and the memory serves one call after another.
// gnark's solver takes a circuit with logs, GKR or instructions of its own, and explains a false witness.
package solve

import (
	"errors"
	"math/big"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"

	"proofmill/internal/curve"
	"proofmill/internal/parallel"
)

type scalar = curve.Scalar

// CommitFunc returns the derived value of a commitment. It may be called for two commitments at once.
type CommitFunc func(commitment int, hashed, committed []scalar) (*big.Int, error)

// Solution has every wire's value, as a plain integer.
type Solution struct {
	Wires  []scalar
	memory *memory
}

// Release lets a later call use the wires' memory.
func (s *Solution) Release() {
	if s.memory != nil {
		memories.Put(s.memory)
	}
	*s = Solution{}
}

type wireState uint8

const (
	unknown      wireState = iota
	beingDivided           // It is in a worker's batch of divisions.
	solved
)

// memory is kept between calls, since the system takes longer to map new pages than the solver to fill them.
type memory struct {
	wires, plainCoefficients, longInputs []scalar
	states                               []wireState
	workers                              []*worker
}

var memories = sync.Pool{New: func() any { return new(memory) }}

func resized[Item any](items []Item, count int) []Item { return slices.Grow(items[:0], count)[:count] }

// resizedLarge is for the arrays whose size grows with the circuit's.
func resizedLarge[Item any](items []Item, count int) []Item {
	if count > cap(items) {
		items = make([]Item, count)
		useHugePages(items)
	}
	return items[:count]
}

// Prepare makes later calls of Solve for this circuit faster.
func Prepare(circuit *curve.Circuit) {
	useHugePages(circuit.System.CallData)
	useHugePages(circuit.System.Instructions)
}

// errLeftToGnark stops a run that gnark's solver must repeat, since it knows more about the cause.
var errLeftToGnark = errors.New("the witness is left to gnark's solver")

// Solve is safe to call from many goroutines.
func Solve(
	circuit *curve.Circuit, assignment witness.Witness, options []solver.Option, commit CommitFunc,
) (*Solution, error) {
	inputs, err := circuit.Inputs(assignment)
	if err != nil {
		return nil, err
	}
	config, err := solver.NewConfig(options...)
	if err != nil {
		return nil, err
	}
	solution, err := solveHere(circuit, inputs, &config, commit)
	if errors.Is(err, errLeftToGnark) {
		return solveWithGnark(circuit, assignment, options, commit)
	}
	return solution, err
}

// run is the state of one call, which its workers share.
type run struct {
	*memory
	circuit *curve.Circuit
	steps   []step // For each blueprint.
	hints   map[solver.HintID]hint

	longHint sync.Mutex // Guards longInputs.
}

// Once these fill half of the processors, a further call keeps to one.
var solversUnderWay atomic.Int32

// step runs one instruction.
type step func(w *worker, instruction *constraint.PackedInstruction, calldata []uint32) error

func solveHere(circuit *curve.Circuit, inputs []scalar, config *solver.Config, commit CommitFunc) (*Solution, error) {
	system := circuit.System
	r := &run{circuit: circuit, steps: stepsOf(system), hints: hintsOf(system, config, commit)}
	if r.steps == nil || r.hints == nil || len(system.Logs) > 0 || system.GkrInfo.Is() ||
		1+len(inputs) != len(system.Public)+len(system.Secret) {
		return nil, errLeftToGnark
	}
	r.memory = memories.Get().(*memory)
	workers := min(config.NbTasks, runtime.GOMAXPROCS(0))
	defer solversUnderWay.Add(-1)
	if others := int(solversUnderWay.Add(1)) - 1; 2*others >= max(runtime.GOMAXPROCS(0), 2) {
		workers = 1
	}
	r.start(inputs, workers)
	solve := r.solveByLevels
	if workers == 1 {
		solve = r.solveInOrder
	}
	if err := solve(); err != nil {
		return nil, err
	}
	if slices.Contains(r.states, unknown) {
		return nil, errLeftToGnark
	}
	for _, w := range r.workers {
		w.run = nil // The pool must not keep the circuit alive.
	}
	return &Solution{r.wires, r.memory}, nil
}

// stepsOf returns nil if the system has a blueprint that is not one of gnark's three for an R1CS.
func stepsOf(system *constraint.System) (steps []step) {
	for _, blueprint := range system.Blueprints {
		switch typed := blueprint.(type) {
		case *constraint.BlueprintGenericR1C:
			steps = append(steps, (*worker).solveConstraint)
		case *constraint.BlueprintGenericHint:
			steps = append(steps, (*worker).runHint)
		case *constraint.BlueprintLookupHint[constraint.U64]:
			steps = append(steps, newTable(typed.EntriesCalldata).lookUp)
		default:
			return nil
		}
	}
	return steps
}

func (r *run) start(inputs []scalar, workers int) {
	circuit := r.circuit
	r.wires, r.states = resizedLarge(r.wires, circuit.Wires()), resizedLarge(r.states, circuit.Wires())
	clear(r.states)
	r.wires[0] = curve.One
	for i := range 1 + len(inputs) {
		r.states[i] = solved
	}
	circuit.ToPlain(r.wires[1:], inputs)
	r.plainCoefficients = resizedLarge(r.plainCoefficients, len(circuit.Coefficients))
	circuit.ToPlain(r.plainCoefficients, circuit.Coefficients)

	r.workers = resized(r.workers, workers)
	for i := range r.workers {
		if r.workers[i] == nil {
			r.workers[i] = new(worker)
		}
		r.workers[i].run, r.workers[i].field = r, circuit.Field
	}
}

// mostDivisions in a batch stay in the cache.
const mostDivisions = 2048

// solveInOrder takes the instructions as the compiler wrote them. That needs less of a processor than the levels do,
// since most wires are read soon after they are written.
func (r *run) solveInOrder() error {
	w, system := r.workers[0], r.circuit.System
	for i := range system.Instructions {
		instruction := &system.Instructions[i]
		if _, isConstraint := system.Blueprints[instruction.BlueprintID].(*constraint.BlueprintGenericR1C); !isConstraint || len(w.divisions) == mostDivisions {
			w.finishDivisions()
		}
		if err := r.steps[instruction.BlueprintID](w, instruction, system.CallData[instruction.StartCallData:]); err != nil {
			return err
		}
	}
	w.finishDivisions()
	return nil
}

// solveByLevels shares out each level, whose instructions do not depend on one another. A task has enough of them
// to repay waking a processor.
func (r *run) solveByLevels() error {
	const leastInTask = 32
	system := r.circuit.System
	var failure atomic.Pointer[error]
	for _, level := range system.Levels {
		grain := min(max(len(level)/(2*len(r.workers)), leastInTask), mostDivisions)
		parallel.RangesOn(len(r.workers), len(level), grain, func(number, begin, end int) {
			w := r.workers[number]
			for _, index := range level[begin:end] {
				instruction := &system.Instructions[index]
				if err := r.steps[instruction.BlueprintID](w, instruction, system.CallData[instruction.StartCallData:]); err != nil {
					first := err
					failure.CompareAndSwap(nil, &first)
					return
				}
			}
			w.finishDivisions()
		})
		if err := failure.Load(); err != nil {
			return *err
		}
	}
	return nil
}
