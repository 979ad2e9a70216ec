package solve

// gnark checks a polynomial over an emulated field on the limbs of its variables: as polynomials in X = 2^bits,
// value = quotient · modulus + remainder + (2^bits − X) · carries.
// These hints give the quotient, the remainder and the carries.
//
// A polynomial whose limbs could pass maxLimbBits, as with a product of four variables, is left to gnark.

import (
	"math/big"
	"math/bits"

	"proofmill/internal/curve"
)

const maxLimbBits = 250

// polynomialMemory is a worker's memory for these hints.
type polynomialMemory struct {
	variables                           [][]scalar
	variableBits                        []int
	value, term, next                   []scalar
	factors                             [][]scalar
	words, modulusWords                 []uint64
	whole, modulus, quotient, remainder big.Int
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
	if !isWellFormed || len(inputs) > 0 || len(outputs) != quotientLimbs+limbs+carryLimbs {
		return false
	}

	m.value = m.value[:0]
	for i := range coefficients {
		m.factors = m.factors[:0]
		termBits := bits.Len(uint(terms)) + bitsOfSum(coefficients[i:i+1])
		row := exponents[i*variables:][:variables]
		for j := range row {
			for range uint16(row[j][0]) {
				if termBits += m.variableBits[j]; termBits > maxLimbBits {
					return false
				}
				m.factors = append(m.factors, m.variables[j])
			}
		}
		if len(m.factors) == 0 {
			return false
		}
		if len(m.factors) == 1 || !curve.AreEqual(&coefficients[i], &curve.One) {
			m.factors = append(m.factors, coefficients[i:i+1])
		}
		term := m.factors[0]
		for _, factor := range m.factors[2:] {
			m.term, m.next = addProduct(m.next[:0], term, factor), m.term
			term = m.term
		}
		m.value = addProduct(m.value, term, m.factors[1])
	}
	return w.divideByModulus(modulus, limbBits, quotientLimbs, outputs)
}

// multiplyEmulated takes the bits of a limb; the counts of the limbs of the modulus, the first factor and the quotient;
// and then the limbs of the modulus and of the two factors.
func multiplyEmulated(w *worker, inputs, outputs []scalar) bool {
	if len(inputs) < 4 {
		return false
	}
	number := func(i int) int { return int(uint16(inputs[i][0])) }
	limbs, limbsOfA, quotientLimbs, rest := number(1), number(2), number(3), inputs[4:]
	if limbsOfA == 0 || len(rest) <= limbs+limbsOfA || len(outputs) < quotientLimbs+limbs {
		return false
	}
	a, b := rest[limbs:][:limbsOfA], rest[limbs+limbsOfA:]
	if bitsOfSum(a)+bitsOfSum(b) > maxLimbBits {
		return false
	}
	w.polynomial.value = addProduct(w.polynomial.value[:0], a, b)
	return w.divideByModulus(rest[:limbs], uint(number(0)), quotientLimbs, outputs)
}

// divideByModulus gives the limbs of the quotient, the remainder and the carries of the polynomial's value.
func (w *worker) divideByModulus(modulus []scalar, limbBits uint, quotientLimbs int, outputs []scalar) bool {
	m := &w.polynomial
	if limbBits > 128 || int(limbBits)+bitsOfSum(modulus) >= maxLimbBits {
		return false
	}
	if m.modulusWords = joinLimbs(&m.modulus, m.modulusWords, modulus, limbBits); m.modulus.Sign() == 0 {
		return false
	}
	m.words = joinLimbs(&m.whole, m.words, m.value, limbBits)
	m.quotient.QuoRem(&m.whole, &m.modulus, &m.remainder)
	quotient, remainder, carries := outputs[:quotientLimbs], outputs[quotientLimbs:][:len(modulus)], outputs[quotientLimbs+len(modulus):]
	m.words = cutInteger(quotient, m.words, &m.quotient, limbBits)
	m.words = cutInteger(remainder, m.words, &m.remainder, limbBits)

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
