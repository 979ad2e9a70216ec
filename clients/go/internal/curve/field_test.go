package curve

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

var fields = []*Field{&fieldBN254, &fieldBLS12381}

// edgeValues are those around 0, the modulus, its half and each word's end, and some random ones.
func edgeValues(f *Field) (values []*big.Int) {
	centres := []*big.Int{new(big.Int), new(big.Int).Rsh(f.Integer, 1)}
	for _, shift := range []uint{63, 64, 128, 192} {
		centres = append(centres, new(big.Int).Lsh(big.NewInt(1), shift), new(big.Int).Lsh(big.NewInt(-1), shift))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		centres = append(centres, Integer(Scalar{random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64()}),
			Integer(Scalar{random.Uint64()}))
	}
	for _, centre := range centres {
		for step := range int64(3) {
			value := new(big.Int).Add(centre, big.NewInt(step-1))
			values = append(values, value.Mod(value, f.Integer))
		}
	}
	return values
}

func requireResidue(t *testing.T, f *Field, got Scalar, of *big.Int) {
	t.Helper()
	if expected := new(big.Int).Mod(of, f.Integer); Integer(got).Cmp(expected) != 0 {
		t.Fatalf("%v modulo %v is %v, not %v", of, f.Integer, expected, Integer(got))
	}
}

func TestPlainProductsAndIntegersEqualThoseOfBigIntegers(t *testing.T) {
	for _, f := range fields {
		values := edgeValues(f)
		for _, x := range values {
			for _, y := range values {
				var a, b Scalar
				for _, integer := range []*big.Int{new(big.Int).Sub(x, y), new(big.Int).Add(x, y), new(big.Int).Sub(y, f.Integer)} {
					f.SetInteger(&a, integer)
					requireResidue(t, f, a, integer)
				}
				f.SetInteger(&a, x)
				f.SetInteger(&b, y)
				f.MultiplyPlain(&a, &a, &b)
				requireResidue(t, f, a, new(big.Int).Mul(x, y))
			}
		}
	}
}

func TestSignedIntegersOfFiveWordsAreReducedUpToTheirBound(t *testing.T) {
	wrap := new(big.Int).Lsh(big.NewInt(1), 320)
	for _, f := range fields {
		for _, multiple := range []int64{0, 1, 2, 5, -1, -2, -3, 1 << 40, -1 << 40, math.MaxInt64, -math.MaxInt64} {
			for _, rest := range edgeValues(f) {
				whole := new(big.Int).Mul(f.Integer, big.NewInt(multiple))
				whole.Add(whole, rest)
				var words [5]uint64
				copy(Reinterpret[big.Word](words[:]), new(big.Int).Mod(whole, wrap).Bits())
				var reduced Scalar
				f.ReduceSigned(&reduced, words[0], words[1], words[2], words[3], words[4])
				requireResidue(t, f, reduced, whole)
			}
		}
	}
}
