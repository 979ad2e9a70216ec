package curve

import (
	"hash"

	"github.com/consensys/gnark-crypto/ecc"
	points "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/hash_to_field"
	groth16 "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/consensys/gnark/constraint/solver"
)

var fieldBN254 = newField[fr.Element](fr.Modulus(), func(product, a, b *Scalar) {
	(*fr.Element)(product).Mul((*fr.Element)(a), (*fr.Element)(b))
})

func viewBN254(system *cs.R1CS, key *groth16.ProvingKey) *Circuit {
	circuit := &Circuit{
		ID: ecc.BN254, Number: 0, G1Bytes: points.SizeOfG1AffineUncompressed,
		System: &system.System, Coefficients: Reinterpret[Scalar](system.Coefficients),
		Domain:         key.Domain.Cardinality,
		AlphaBetaDelta: listOf(key.G1.Alpha, key.G1.Beta, key.G1.Delta),
		BetaDeltaG2:    listOf(key.G2.Beta, key.G2.Delta),
		A:              memoryOf(key.G1.A), B: memoryOf(key.G1.B), BG2: memoryOf(key.G2.B),
		K: memoryOf(key.G1.K), Z: memoryOf(key.G1.Z),
		InfinityA: key.InfinityA, InfinityB: key.InfinityB,
		Field: fieldBN254, Inputs: inputsOn[fr.Vector](ecc.BN254),
		NewHash: func() hash.Hash { return hash_to_field.New([]byte(constraint.CommitmentDst)) },
		Commit: func(commitment int, values []Scalar) ([]byte, error) {
			return commit[points.G1Affine, fr.Element](&fieldBN254, key.CommitmentKeys[commitment].Basis, values)
		},
		Solve: func(assignment witness.Witness, options []solver.Option) ([]Scalar, error) {
			own := *system
			ownLookups(&own.System)
			solution, err := own.Solve(assignment, options...)
			if err != nil {
				return nil, err
			}
			return Reinterpret[Scalar](solution.(*cs.R1CSSolution).W), nil
		},
	}
	for _, basis := range key.CommitmentKeys {
		circuit.Bases = append(circuit.Bases, Basis{memoryOf(basis.Basis), memoryOf(basis.BasisExpSigma)})
	}
	watchBoth(circuit, system, key)
	return circuit
}
