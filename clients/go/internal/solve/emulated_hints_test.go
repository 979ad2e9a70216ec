package solve

import (
	"math/big"
	"strings"
	"testing"

	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/math/emulated"

	"proofmill/internal/testcircuit"
)

// oddLimbs is the field of 2^255 − 19, in limbs that do not fill whole words.
type oddLimbs struct{}

func (oddLimbs) NbLimbs() uint     { return 3 }
func (oddLimbs) BitsPerLimb() uint { return 85 }
func (oddLimbs) IsPrime() bool     { return true }
func (oddLimbs) Modulus() *big.Int { return powerOfTwo(255, -19) }

type shortLimbs struct{ oddLimbs }

func (shortLimbs) NbLimbs() uint     { return 15 }
func (shortLimbs) BitsPerLimb() uint { return 17 }

type arithmetic[F emulated.FieldParams] struct{ A, B emulated.Element[F] }

func (c *arithmetic[F]) Define(api frontend.API) error {
	field := must(emulated.NewField[F](api))
	a, b := &c.A, &c.B
	difference := field.Sub(field.Add(a, a), b)
	field.AssertIsEqual(field.Mul(difference, b), field.Mul(b, field.Reduce(difference)))
	field.Mul(field.MulNoReduce(a, b), difference)
	field.ModMul(a, a, field.Add(b, field.One()))
	field.Eval([][]*emulated.Element[F]{{a, difference}, {b, b}, {a}, {b}}, []int{1, 9, 1, 2})
	field.Eval([][]*emulated.Element[F]{{a, b, difference}}, []int{5})
	return nil
}

func requireGnarksLimbs[F emulated.FieldParams](t *testing.T) {
	t.Helper()
	var params F
	largest := new(big.Int).Sub(params.Modulus(), big.NewInt(2))
	middling := new(big.Int).Exp(big.NewInt(3), big.NewInt(1000), params.Modulus())
	var witnesses []frontend.Circuit
	for _, pair := range [][2]any{{largest, largest}, {0, 0}, {1, middling}, {middling, largest}} {
		witnesses = append(witnesses, &arithmetic[F]{emulated.ValueOf[F](pair[0]), emulated.ValueOf[F](pair[1])})
	}
	for _, id := range testcircuit.Curves {
		requireGnarksWires(t, viewOf(id, &arithmetic[F]{}), witnesses...)
	}
}

func TestEmulatedFieldsOfAnyLimbs(t *testing.T) {
	taken := map[string]int{}
	for name, own := range ownHints {
		if strings.Contains(name, "emulated") {
			defer func() { ownHints[name] = own }()
			taken[name] = 0
			ownHints[name] = func(w *worker, inputs, outputs []scalar) bool {
				isTaken := own(w, inputs, outputs)
				if isTaken && w.workerCount == 1 {
					taken[name]++
				}
				return isTaken
			}
		}
	}
	requireGnarksLimbs[emulated.BN254Fp](t)
	requireGnarksLimbs[emulated.BLS12381Fp](t)
	requireGnarksLimbs[emulated.Goldilocks](t)
	requireGnarksLimbs[oddLimbs](t)
	requireGnarksLimbs[shortLimbs](t)
	for name, count := range taken {
		if count == 0 {
			t.Errorf("every call of %s was left to gnark", name)
		}
	}
}
