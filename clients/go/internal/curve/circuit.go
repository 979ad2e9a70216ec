// Package curve gives one view of gnark's types for BN254 and for BLS12-381.
package curve

import (
	"errors"
	"fmt"
	"hash"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	bls12381 "github.com/consensys/gnark/backend/groth16/bls12-381"
	bn254 "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	csbls12381 "github.com/consensys/gnark/constraint/bls12-381"
	csbn254 "github.com/consensys/gnark/constraint/bn254"
	"github.com/consensys/gnark/constraint/solver"

	"proofmill/internal/parallel"
)

// ErrUnsupported is returned for a circuit on another curve.
var ErrUnsupported = errors.New("the circuit is on neither BN254 nor BLS12-381")

// Points is the memory of a slice of gnark's affine points, whose coordinates are in Montgomery form.
type Points []byte

// Basis holds the points of a commitment's wires.
type Basis struct{ Commitment, Knowledge Points }

// Circuit is a view of a constraint system and its proving key. Making one copies nothing large.
type Circuit struct {
	ID      ecc.ID
	Number  uint32 // The curve's number in Proofmill's files.
	G1Bytes int    // The size of a point of G1, in memory and in gnark's raw encoding.

	System       *constraint.System
	Coefficients []Scalar // In Montgomery form.
	Commitments  constraint.Groth16Commitments

	Domain                 uint64
	AlphaBetaDelta         Points
	BetaDeltaG2            Points
	A, B, BG2, K, Z        Points
	InfinityA, InfinityB   []bool
	Bases                  []Basis
	Field                  Field
	Inputs                 InputsFunc
	NewHash                func() hash.Hash     // gnark's default hash to the field.
	Commit                 CommitFunc           // With gnark's arithmetic.
	Solve                  SolveFunc            // gnark's solver. Safe to call from many goroutines.
	WhenEitherIsCollected  func(cleanup func()) // Of the system and the key.
	SystemAt, ProvingKeyAt uintptr              // Addresses, which do not keep the two alive.
}

// CommitFunc returns a commitment as a raw point.
type CommitFunc func(commitment int, values []Scalar) ([]byte, error)

// InputsFunc returns the values of a witness, in Montgomery form.
type InputsFunc func(witness.Witness) ([]Scalar, error)

// SolveFunc returns every wire's value, in Montgomery form.
type SolveFunc func(witness.Witness, []solver.Option) ([]Scalar, error)

// View returns an error unless the key is one for the system's curve.
func View(system constraint.ConstraintSystem, key groth16.ProvingKey) (*Circuit, error) {
	var circuit *Circuit
	switch typed := system.(type) {
	case *csbn254.R1CS:
		if typedKey, _ := key.(*bn254.ProvingKey); typed != nil && typedKey != nil {
			circuit = viewBN254(typed, typedKey)
		}
	case *csbls12381.R1CS:
		if typedKey, _ := key.(*bls12381.ProvingKey); typed != nil && typedKey != nil {
			circuit = viewBLS12381(typed, typedKey)
		}
	default:
		return nil, ErrUnsupported
	}
	if circuit == nil {
		return nil, errors.New("the proving key is for another curve than the circuit")
	}
	commitments, isGroth16 := circuit.System.CommitmentInfo.(constraint.Groth16Commitments)
	if circuit.System.Type != constraint.SystemR1CS || !isGroth16 {
		return nil, errors.New("the circuit is not an R1CS; compile it with r1cs.NewBuilder")
	}
	circuit.Commitments = commitments
	return circuit, nil
}

// Wires counts the constant one too.
func (c *Circuit) Wires() int {
	return len(c.System.Public) + len(c.System.Secret) + c.System.NbInternalVariables
}

// ToPlain takes values out of Montgomery form. The two slices may be the same.
func (c *Circuit) ToPlain(plain, values []Scalar) {
	parallel.Ranges(len(values), 1<<14, func(begin, end int) {
		for i := begin; i < end; i++ {
			c.Field.Multiply(&plain[i], &values[i], &One)
		}
	})
}

// KeyID is the same for a proving key and its verifying key, and differs between setups.
func (c *Circuit) KeyID() string {
	return string(c.AlphaBetaDelta[:c.G1Bytes]) + string(c.BetaDeltaG2)
}

// KeyID is the Circuit.KeyID of the proving key that belongs to this key. It is empty on other curves.
func KeyID(key groth16.VerifyingKey) string {
	switch typed := key.(type) {
	case *bn254.VerifyingKey:
		return string(listOf(typed.G1.Alpha)) + string(listOf(typed.G2.Beta, typed.G2.Delta))
	case *bls12381.VerifyingKey:
		return string(listOf(typed.G1.Alpha)) + string(listOf(typed.G2.Beta, typed.G2.Delta))
	}
	return ""
}

// Reinterpret views the memory of one slice as another. Neither type may hold a pointer.
func Reinterpret[To, From any](items []From) []To {
	var from From
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(items))),
		uintptr(len(items))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

func memoryOf[Point any](points []Point) Points { return Reinterpret[byte](points) }
func listOf[Point any](points ...Point) Points  { return memoryOf(points) }

func watchBoth[System, Key any](circuit *Circuit, system *System, key *Key) {
	circuit.SystemAt, circuit.ProvingKeyAt = uintptr(unsafe.Pointer(system)), uintptr(unsafe.Pointer(key))
	circuit.WhenEitherIsCollected = func(cleanup func()) {
		runtime.AddCleanup(system, call, cleanup)
		runtime.AddCleanup(key, call, cleanup)
	}
}

func call(function func()) { function() }

// ownLookups gives a copy of a system its own lookup tables. gnark's solver caches their entries in the
// system, so two solvers that shared them would read each other's values.
func ownLookups(system *constraint.System) {
	system.Blueprints = slices.Clone(system.Blueprints)
	for i, blueprint := range system.Blueprints {
		if lookup, isLookup := blueprint.(*constraint.BlueprintLookupHint[constraint.U64]); isLookup {
			system.Blueprints[i] = &constraint.BlueprintLookupHint[constraint.U64]{EntriesCalldata: lookup.EntriesCalldata}
		}
	}
}

func inputsOn[Vector ~[]Element, Element any](id ecc.ID) InputsFunc {
	return func(assignment witness.Witness) ([]Scalar, error) {
		values, fits := assignment.Vector().(Vector)
		if !fits {
			return nil, fmt.Errorf("the witness is not one on %s, as the circuit is: %w", id, witness.ErrInvalidWitness)
		}
		return Reinterpret[Scalar]([]Element(values)), nil
	}
}

type point[Point, Element any] interface {
	*Point
	MultiExp([]Point, []Element, ecc.MultiExpConfig) (*Point, error)
	Add(a, b *Point) *Point
	Marshal() []byte
}

// commit gives each processor a slice of the terms. gnark's MultiExp gives each a window instead, and short
// values leave most windows empty.
func commit[Point, Element any, P point[Point, Element]](field *Field, basis []Point, values []Scalar) ([]byte, error) {
	var sum Point
	var failure error
	var mutex sync.Mutex
	parallel.Ranges(len(values), len(values)/runtime.GOMAXPROCS(0)+1024, func(begin, end int) {
		scalars := make([]Scalar, end-begin)
		for i := range scalars {
			field.Multiply(&scalars[i], &values[begin+i], &field.RSquared)
		}
		var part Point
		_, err := P(&part).MultiExp(basis[begin:end], Reinterpret[Element](scalars), ecc.MultiExpConfig{NbTasks: 1})
		mutex.Lock()
		defer mutex.Unlock()
		failure = errors.Join(failure, err)
		P(&sum).Add(&sum, &part)
	})
	return P(&sum).Marshal(), failure
}
