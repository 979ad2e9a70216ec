package solve

// gnark checks a polynomial over an emulated field on the limbs of its variables: as polynomials in X = 2^bits,
// value = quotient · modulus + remainder + (2^bits − X) · carries. This is the hint that gives those three.
//
// A limb here is a signed integer of 256 bits, in two's complement. A polynomial whose limbs could
// pass that, as with a product of four variables, is left to gnark.

import (
	"math/big"
	"math/bits"

	"proofmill/internal/curve"
)

const maxLimbBits = 250

// polynomialMemory is a worker's memory for evaluateEmulated.
type polynomialMemory struct {
	variables                                 [][]scalar
	variableBits                              []int
	value, term, next                         []scalar
	whole, modulus, quotient, remainder, limb big.Int
}

// evaluateEmulated takes the bits of a limb and five counts; then each term's exponents, the terms' coefficients,
// the modulus's limbs, and each variable's count of limbs and its limbs.
func evaluateEmulated(w *worker, inputs, outputs []scalar) bool {
	m, isWellFormed := &w.polynomial, true
	take := func(count int) (taken []scalar) {
		if isWellFormed = isWellFormed && count <= len(inputs); isWellFormed {
			taken, inputs = inputs[:count], inputs[count:]
		}
		return taken
	}
	number := func() int {
		if one := take(1); isWellFormed {
			return int(uint16(one[0][0]))
		}
		return 0
	}
	limbBits, limbs, terms, variables, quotientLimbs, carryLimbs := uint(number()), number(), number(), number(), number(), number()
	exponents, coefficients, modulus := take(terms*variables), take(terms), take(limbs)
	m.variables, m.variableBits = resized(m.variables, variables), resized(m.variableBits, variables)
	for i := range m.variables {
		m.variables[i] = take(number())
		m.variableBits[i] = bitsOfSum(m.variables[i])
	}
	if !isWellFormed || 2*limbBits > maxLimbBits-16 || len(inputs) > 0 || len(outputs) != quotientLimbs+limbs+carryLimbs {
		return false
	}

	m.value = m.value[:0]
	for i := range coefficients {
		m.term = append(m.term[:0], coefficients[i])
		termBits := bits.Len(uint(terms)) + bitsOfSum(m.term)
		for j, exponent := range exponents[i*variables:][:variables] {
			for range uint16(exponent[0]) {
				if termBits += m.variableBits[j]; termBits > maxLimbBits {
					return false
				}
				m.term, m.next = addProduct(m.next[:0], m.term, m.variables[j]), m.term
			}
		}
		m.value = addProduct(m.value, m.term, []scalar{curve.One})
	}
	if m.join(&m.modulus, modulus, limbBits).Sign() == 0 {
		return false
	}
	m.quotient.QuoRem(m.join(&m.whole, m.value, limbBits), &m.modulus, &m.remainder)
	quotient, remainder, carries := outputs[:quotientLimbs], outputs[quotientLimbs:][:limbs], outputs[quotientLimbs+limbs:]
	m.cut(quotient, &m.quotient, limbBits)
	m.cut(remainder, &m.remainder, limbBits)

	m.term = addProduct(append(m.term[:0], remainder...), quotient, modulus)
	var carry scalar
	for i := range carries {
		if i < len(m.value) {
			addWrapping(&carry, &m.value[i], 0)
		}
		if i < len(m.term) {
			addWrapping(&carry, &scalar{^m.term[i][0], ^m.term[i][1], ^m.term[i][2], ^m.term[i][3]}, 1)
		}
		shiftDown(&carry, limbBits)
		if carries[i] = carry; int64(carry[3]) < 0 {
			addWrapping(&carries[i], &w.field.Modulus, 0)
		}
	}
	return true
}

// bitsOfSum bounds the length of the limbs' sum.
func bitsOfSum(limbs []scalar) int {
	var all scalar
	for i := range limbs {
		all = scalar{all[0] | limbs[i][0], all[1] | limbs[i][1], all[2] | limbs[i][2], all[3] | limbs[i][3]}
	}
	top := len(all) - 1
	for top > 0 && all[top] == 0 {
		top--
	}
	return 64*top + bits.Len64(all[top]) + bits.Len(uint(len(limbs)))
}

func (m *polynomialMemory) join(whole *big.Int, limbs []scalar, limbBits uint) *big.Int {
	var limb big.Int
	whole.SetUint64(0)
	for i := len(limbs) - 1; i >= 0; i-- {
		whole.Lsh(whole, limbBits).Add(whole, limb.SetBits(curve.Words(&limbs[i])))
	}
	return whole
}

// cut overwrites the integer.
func (m *polynomialMemory) cut(limbs []scalar, whole *big.Int, limbBits uint) {
	for i := range limbs {
		m.limb.Rsh(whole, limbBits).Lsh(&m.limb, limbBits).Sub(whole, &m.limb)
		copy(curve.Words(&limbs[i]), m.limb.Bits())
		whole.Rsh(whole, limbBits)
	}
}

// addProduct adds the product of two polynomials to a third, which grows if it is shorter.
func addProduct(sum, a, b []scalar) []scalar {
	for len(sum) < len(a)+len(b)-1 {
		sum = append(sum, scalar{})
	}
	for j := range b {
		for shift, word := range &b[j] {
			if word == 0 {
				continue
			}
			for i := range a {
				addMultiple(&sum[i+j], &a[i], word, shift)
			}
		}
	}
	return sum
}

// addMultiple adds a · word · 2^(64·shift).
func addMultiple(sum, a *scalar, word uint64, shift int) {
	a0, a1, a2, a3 := a[0], a[1], a[2], a[3]
	for range shift {
		a0, a1, a2, a3 = 0, a0, a1, a2
	}
	high0, low0 := bits.Mul64(a0, word)
	high1, low1 := bits.Mul64(a1, word)
	high2, low2 := bits.Mul64(a2, word)
	low1, carry := bits.Add64(low1, high0, 0)
	low2, carry = bits.Add64(low2, high1, carry)
	low3, _ := bits.Add64(a3*word, high2, carry)
	sum[0], carry = bits.Add64(sum[0], low0, 0)
	sum[1], carry = bits.Add64(sum[1], low1, carry)
	sum[2], carry = bits.Add64(sum[2], low2, carry)
	sum[3], _ = bits.Add64(sum[3], low3, carry)
}

func addWrapping(sum, a *scalar, carry uint64) {
	sum[0], carry = bits.Add64(sum[0], a[0], carry)
	sum[1], carry = bits.Add64(sum[1], a[1], carry)
	sum[2], carry = bits.Add64(sum[2], a[2], carry)
	sum[3] += a[3] + carry
}

// shiftDown keeps the sign.
func shiftDown(value *scalar, distance uint) {
	for ; distance > 0; distance -= min(distance, 64) {
		by := min(distance, 64)
		*value = scalar{
			value[0]>>by | value[1]<<(64-by), value[1]>>by | value[2]<<(64-by),
			value[2]>>by | value[3]<<(64-by), uint64(int64(value[3]) >> by),
		}
	}
}
