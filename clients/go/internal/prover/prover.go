// Package prover makes one proof: it solves the witness, and gives the rest to a child process or a farm.
package prover

import (
	"bytes"
	"errors"
	"fmt"
	"hash"
	"math/big"
	"sync"
	"time"

	"github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"

	"proofmill/internal/curve"
	"proofmill/internal/format"
	"proofmill/internal/solve"
)

// Times are the steps of one call, which do not overlap.
type Times struct {
	Solver      time.Duration // Without the commitments.
	Commitments time.Duration
	Proof       time.Duration // From the solved witness to the checked proof.
	Kernels     time.Duration // The part of Proof for which this host's card was computing.
}

// Solved is a witness from which any number of proofs can be made.
type Solved struct {
	Times    Times
	Request  format.Request
	solution *solve.Solution
	public   witness.Witness
	hash     hash.Hash // The user's, which other goroutines may share.
}

// Prove is gnark's Prove, for a circuit on BN254 or BLS12-381.
func Prove(
	circuit *curve.Circuit, assignment witness.Witness, options ...backend.ProverOption,
) (groth16.Proof, Times, error) {
	key, err := Load(circuit)
	if err != nil {
		return nil, Times{}, err
	}
	defer key.Release()
	if key.callSlots != nil {
		key.callSlots <- struct{}{}
		defer func() { <-key.callSlots }()
	}
	solved, err := key.Solve(circuit, assignment, options...)
	if err != nil {
		return nil, Times{}, err
	}
	defer solved.solution.Release()
	return key.Prove(solved)
}

// Solve computes the wires and the commitments.
func (k *Key) Solve(circuit *curve.Circuit, assignment witness.Witness, options ...backend.ProverOption) (*Solved, error) {
	start := time.Now()
	config, err := backend.NewProverConfig(options...)
	if err != nil {
		return nil, fmt.Errorf("a prover's option failed: %w", err)
	}
	solved := &Solved{
		Request: format.Request{
			Circuit:     circuit,
			Commitments: make([][]byte, len(circuit.Commitments)),
			Knowledge:   make([][]byte, len(circuit.Commitments)),
		},
		hash: config.HashToFieldFn,
	}
	if solved.hash == nil {
		solved.hash = circuit.NewHash()
	}

	// The solver may ask for two commitments at once. Each uses a whole device, so they take turns.
	var mutex sync.Mutex
	commit := func(number int, hashed, committed []curve.Scalar) (*big.Int, error) {
		mutex.Lock()
		defer mutex.Unlock()
		defer func(start time.Time) { solved.Times.Commitments += time.Since(start) }(time.Now())
		point, knowledge, err := k.backend.Commit(circuit, number, committed)
		if err != nil {
			return nil, err
		}
		solved.Request.Commitments[number], solved.Request.Knowledge[number] = point, knowledge
		return deriveValue(&guardedHash{Hash: solved.hash}, point, hashed), nil
	}
	if solved.solution, err = k.plan.Solve(circuit, assignment, config.SolverOpts, commit); err != nil {
		return nil, err
	}
	solved.Request.Wires = solved.solution.Wires
	solved.Times.Solver = time.Since(start) - solved.Times.Commitments
	solved.public, err = assignment.Public()
	return solved, err
}

// deriveValue reads at most 32 bytes of the digest, as gnark's verifier does.
func deriveValue(hasher hash.Hash, point []byte, hashed []curve.Scalar) *big.Int {
	const scalarBytes = 32
	integers := make([]*big.Int, len(hashed))
	for i := range hashed {
		integers[i] = curve.Integer(hashed[i])
	}
	hasher.Write(constraint.SerializeCommitment(point, integers, scalarBytes))
	return new(big.Int).SetBytes(hasher.Sum(nil)[:min(scalarBytes, hasher.Size())])
}

// Prove makes a proof with new blinding factors. It verifies it if the verifying key is known.
func (k *Key) Prove(solved *Solved) (groth16.Proof, Times, error) {
	start, times, circuit := time.Now(), solved.Times, solved.Request.Circuit
	raw, kernels, err := k.backend.Prove(&solved.Request)
	if err != nil {
		return nil, times, err
	}
	// A farm cannot compute the user's hash. It holds the proof to the request's derived values, which are the
	// hashes of the request's commitments and of no others.
	if !solved.Request.HasOwnCommitments(raw) {
		return nil, times, errors.New("the proof that came back does not have the commitments that were sent")
	}
	proof := groth16.NewProof(circuit.ID)
	if _, err := proof.ReadFrom(bytes.NewReader(raw)); err != nil {
		return nil, times, fmt.Errorf("the proof that came back is malformed: %w", err)
	}
	if known := knownVerifyingKey(circuit); known != nil {
		option := backend.WithVerifierHashToFieldFunction(&guardedHash{Hash: solved.hash})
		if err := groth16.Verify(proof, known.key, solved.public, option); err != nil {
			return nil, times, fmt.Errorf("the proof is not valid (%w); the proving key is for another circuit or is "+
				"damaged, or %s is faulty", err, k.backend.Where())
		}
	}
	times.Proof, times.Kernels = time.Since(start), kernels
	return proof, times, nil
}

var hashing sync.Mutex

// guardedHash touches its hash only during Sum, and under a lock, since many goroutines may pass the same
// option.
type guardedHash struct {
	hash.Hash
	message []byte
}

func (g *guardedHash) Write(part []byte) (int, error) {
	g.message = append(g.message, part...)
	return len(part), nil
}

func (g *guardedHash) Reset() { g.message = nil }

func (g *guardedHash) Sum(prefix []byte) []byte {
	hashing.Lock()
	defer hashing.Unlock()
	defer g.Hash.Reset()
	g.Hash.Write(g.message)
	return g.Hash.Sum(prefix)
}
