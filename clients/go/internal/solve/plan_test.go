package solve

import (
	"math/big"
	"runtime"
	"testing"

	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/lookup/logderivlookup"

	"proofmill/internal/testcircuit"
)

func init() { solver.RegisterHint(copyHint) }

func copyHint(_ *big.Int, inputs, outputs []*big.Int) error {
	for i := range outputs {
		outputs[i].Set(inputs[len(inputs)-1-i])
	}
	return nil
}

func powerOfTwo(exponent uint, plus int64) *big.Int {
	power := new(big.Int).Lsh(big.NewInt(1), exponent)
	return power.Add(power, big.NewInt(plus))
}

// longSums has sums around the size of a part, with each kind of coefficient at its bound.
type longSums struct{ Terms [300]frontend.Variable }

func (s *longSums) Define(api frontend.API) error {
	factors := []*big.Int{big.NewInt(1), powerOfTwo(shortBits, -1), powerOfTwo(shortBits, 0), powerOfTwo(64, -1), powerOfTwo(200, 1)}
	for _, positive := range factors {
		factors = append(factors, new(big.Int).Neg(positive))
	}
	var sums []frontend.Variable
	for _, count := range []int{1, 2, maxTermsInPart - 1, maxTermsInPart, maxTermsInPart + 1, len(s.Terms)} {
		for first := range factors {
			var same, mixed frontend.Variable = 0, factors[first]
			for i, term := range s.Terms[:count] {
				same = api.Add(same, api.Mul(term, factors[first]))
				mixed = api.Add(mixed, api.Mul(term, factors[(first+i)%len(factors)]))
			}
			sums = append(sums, same, mixed)
			api.Mul(same, mixed)
		}
	}
	must(api.NewHint(copyHint, len(sums), sums...))
	// The workers of a long hint must find where their sums begin.
	many := sums
	for len(many) <= 2*inputsInTask {
		many = append(many, s.Terms[len(many)%7], 5)
	}
	must(api.NewHint(copyHint, len(sums), append(many, sums...)...))
	return nil
}

func TestSumsOfAnyLengthAndCoefficients(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var witnesses []frontend.Circuit
	for _, values := range [][]frontend.Variable{{-1}, {0}, {1}, {powerOfTwo(64, -1)}, {-1, 0, 1, powerOfTwo(64, 0), powerOfTwo(250, 9), 77, -3}} {
		witness := &longSums{}
		for i := range witness.Terms {
			witness.Terms[i] = values[i%len(values)]
		}
		witnesses = append(witnesses, witness)
	}
	for _, id := range testcircuit.Curves {
		requireGnarksWires(t, viewOf(id, &longSums{}), witnesses...)
	}
}

// quotients repeats divisors, has others with the same lowest word, and gives a new quotient to each kind of reader.
type quotients struct{ X, Y frontend.Variable }

func (q *quotients) Define(api frontend.API) error {
	for i := range 3 * maxBatchSize {
		api.DivUnchecked(api.Add(q.Y, i), api.Add(q.X, powerOfTwo(uint(64*(1+i%3)), int64(i%100))))
		api.Inverse(api.Add(q.X, i%50))
	}
	first := api.Inverse(api.Add(q.X, 1000))
	second := api.DivUnchecked(first, api.Add(q.X, 1001))
	third := api.Inverse(api.Add(second, 1002))
	must(api.NewHint(copyHint, 1, third))
	api.Mul(api.Inverse(api.Add(q.X, 1003)), q.Y)

	table := logderivlookup.New(api)
	table.Insert(q.Y)
	table.Lookup(api.Sub(api.DivUnchecked(q.X, q.X), 1))
	table.Insert(api.Add(api.Inverse(api.Add(q.X, 1004)), q.Y))
	table.Lookup(1, 0, 1)
	return nil
}

func TestAQuotientIsFinishedBeforeItIsRead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, id := range testcircuit.Curves {
		requireGnarksWires(t, viewOf(id, &quotients{}), &quotients{5, 0}, &quotients{6, -9}, &quotients{-70, 1})
	}
}
