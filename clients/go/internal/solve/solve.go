// Package solve computes a circuit's wires from its inputs, by the instructions that gnark's compiler wrote.
//
// It gives the values that gnark's solver gives, with less work. The instructions are rewritten once, as a Plan.
// Divisions share their inversions, the wires stay plain integers, as hints and provers want them, and the memory
// serves one call after another. gnark's solver takes a circuit with logs, GKR or instructions of its own, and
// explains a false witness.
package solve

import (
	"errors"
	"math/big"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint/solver"

	"proofmill/internal/curve"
)

type scalar = curve.Scalar

// CommitFunc returns the derived value of a commitment. It may be called for two commitments at once.
type CommitFunc func(commitment int, hashed, committed []scalar) (*big.Int, error)

// Solution has every wire's value, as a plain integer.
type Solution struct {
	Wires   []scalar
	release func()
}

// Release lets a later call use the wires' memory.
func (s *Solution) Release() {
	if s.release != nil {
		s.release()
	}
	*s = Solution{}
}

// memory is kept between calls, since the system takes longer to map new pages than the solver to fill them.
type memory struct {
	slots, longInputs []scalar
	workers           []*worker
}

// run is the state of one call, which its workers share.
type run struct {
	*Plan
	*memory
	circuit     *curve.Circuit
	workerCount int
	hints       []hint                     // In the order of hintIDs.
	entries     [][]atomic.Pointer[scalar] // The values of the tables' entries that have been looked up.

	longHint sync.Mutex // Guards longInputs.
}

// worker has one goroutine's memory. What is passed to the field's Multiply is here too, or it would be allocated.
type worker struct {
	*run
	values       []scalar // The run's slots.
	coefficients []coefficient
	field        curve.Field

	sides                     [3]scalar // A constraint's a, b and c.
	term, otherTerms, inverse scalar
	divisions                 []division
	inverses                  []knownInverse
	fetched                   uint64 // Only written, so that the loads which give it are not left out.

	inputs, results []scalar // A hint's.
	integers        []big.Int
	pointers        []*big.Int
	modulus         big.Int
	polynomial      polynomialMemory
}

func resized[Item any](items []Item, count int) []Item { return slices.Grow(items[:0], count)[:count] }

// newLarge is for the arrays whose size grows with the circuit's.
func newLarge[Item any](count int) []Item {
	items := make([]Item, count)
	useHugePages(items)
	return items
}

// errLeftToGnark stops a run that gnark's solver must repeat, since it knows more about the cause.
var errLeftToGnark = errors.New("the witness is left to gnark's solver")

// Solve takes the circuit of which the plan was made. It is safe to call from many goroutines.
func (p *Plan) Solve(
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
	solution, err := p.solveHere(circuit, inputs, &config, commit)
	if errors.Is(err, errLeftToGnark) {
		return solveWithGnark(circuit, assignment, options, commit)
	}
	return solution, err
}

// When the running solvers number a quarter of the processors, a new call uses one worker. It then takes longer,
// but needs 40% less processor time.
var solversUnderWay atomic.Int32

func (p *Plan) solveHere(circuit *curve.Circuit, inputs []scalar, config *solver.Config, commit CommitFunc) (*Solution, error) {
	if p == nil || 1+len(inputs) != len(circuit.System.Public)+len(circuit.System.Secret) {
		return nil, errLeftToGnark
	}
	r := &run{Plan: p, circuit: circuit, hints: hintsOf(p.hintIDs, config, commit)}
	if slices.ContainsFunc(r.hints, func(function hint) bool { return function == nil }) {
		return nil, errLeftToGnark
	}
	r.workerCount = min(config.NbTasks, runtime.GOMAXPROCS(0))
	defer solversUnderWay.Add(-1)
	if others := int(solversUnderWay.Add(1)) - 1; 4*others >= runtime.GOMAXPROCS(0) {
		r.workerCount = 1
	}
	r.start(inputs)
	solve := r.solveByLevels
	if r.workerCount == 1 {
		solve = r.solveInOrder
	}
	if err := solve(); err != nil {
		return nil, err
	}
	used := r.memory
	for _, w := range used.workers {
		w.run = nil // The pool must not keep the circuit alive.
	}
	return &Solution{used.slots[:p.wires], func() { p.memories.Put(used) }}, nil
}

func (r *run) start(inputs []scalar) {
	if r.memory, _ = r.memories.Get().(*memory); r.memory == nil {
		r.memory = &memory{slots: newLarge[scalar](r.wires + len(r.constants))}
		r.slots[0] = curve.One
		copy(r.slots[r.wires:], r.constants)
	}
	r.circuit.ToPlain(r.slots[1:], inputs)
	for _, table := range r.tables {
		r.entries = append(r.entries, make([]atomic.Pointer[scalar], len(table)))
	}
	for len(r.workers) < r.workerCount {
		w := r.newWorker()
		w.divisions, w.inverses = make([]division, 0, min(r.divisionCount, maxBatchSize)), newInverses(r.divisionCount)
		r.workers = append(r.workers, w)
	}
	for _, w := range r.workers {
		w.run = r
	}
}

// newWorker returns a worker without memory for divisions, which is enough to evaluate sums.
func (r *run) newWorker() *worker {
	return &worker{values: r.slots, coefficients: r.coefficients, field: r.circuit.Field}
}

// execute runs each instruction that begins within this many words: just the first for 1, and all for len(code).
func (w *worker) execute(code []uint32, words int) (err error) {
	for rest := len(code) - words; len(code) > rest && err == nil; {
		switch code[0] &^ adjustBit {
		case opAssert:
			code, err = w.assert(code)
		case opMultiply:
			code = w.multiply(code)
		case opDivide:
			code, err = w.divide(code)
		case opFinishDivisions:
			w.finishDivisions()
			code = code[1:]
		case opHint:
			code, err = w.runHint(code)
		case opLookUp:
			code, err = w.lookUp(code)
		}
	}
	return err
}

// solveInOrder takes the instructions as the compiler wrote them. That needs less of a processor than the levels do,
// since most wires are read soon after they are written.
func (r *run) solveInOrder() error {
	defer r.workers[0].finishDivisions()
	return r.workers[0].execute(r.code, len(r.code))
}
