package solve

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/consensys/gnark/constraint"

	"proofmill/internal/curve"
)

// In calldata a term is two words: the number of a coefficient, and a wire.
const (
	termWords    = 2
	constantWire = math.MaxUint32
)

// worker has one goroutine's memory. What is passed to the field's Multiply is here too, or it would be allocated.
type worker struct {
	*run
	field curve.Field

	sides              [3]scalar // A constraint's a, b and c.
	term, inverse, one scalar
	divisions          []division

	values     []scalar // A hint's inputs and outputs.
	results    []scalar
	integers   []big.Int
	pointers   []*big.Int
	modulus    big.Int
	polynomial polynomialMemory
}

// division will give coefficient · wire = dividend / divisor − known.
type division struct {
	dividend, divisor, known scalar
	product                  scalar // Of the divisors before it.
	coefficient, wire        uint32
}

// addTerm uses that a Montgomery product with one plain factor is plain.
func (w *worker) addTerm(sum *scalar, coefficient, wire uint32) {
	switch {
	case wire == 0 || wire == constantWire:
		w.field.Add(sum, &w.plainCoefficients[coefficient])
	case coefficient == constraint.CoeffIdOne:
		w.field.Add(sum, &w.wires[wire])
	case coefficient == constraint.CoeffIdMinusOne:
		w.field.Subtract(sum, &w.wires[wire])
	default:
		if !multiplyShort(&w.term, &w.plainCoefficients[coefficient], &w.wires[wire]) {
			w.field.Multiply(&w.term, &w.circuit.Coefficients[coefficient], &w.wires[wire])
		}
		w.field.Add(sum, &w.term)
	}
}

// multiplyShort takes the plain products that need no reduction, as those of bits and limbs are. It returns
// whether this is one.
func multiplyShort(product, a, b *scalar) bool {
	if !curve.IsWord(b) || b[0] > 1 && a[2]|a[3] != 0 {
		return false
	}
	high0, low0 := bits.Mul64(a[0], b[0])
	high1, low1 := bits.Mul64(a[1], b[0])
	middle, carry := bits.Add64(high0, low1, 0)
	product[0], product[1], product[2], product[3] = low0, middle, high1+carry+a[2]*b[0], a[3]*b[0]
	return true
}

// evaluate reads a count of terms and the terms, and returns the calldata after them.
func (w *worker) evaluate(sum *scalar, calldata []uint32) []uint32 {
	end := 1 + termWords*int(calldata[0])
	*sum = scalar{}
	for at := 1; at < end; at += termWords {
		w.addTerm(sum, calldata[at], calldata[at+1])
	}
	return calldata[end:]
}

func (w *worker) set(wire uint32, value *scalar) { w.wires[wire], w.states[wire] = *value, solved }

// solveConstraint checks a·b = c, or solves it for its one unknown wire. The calldata is its own length, the
// three counts of terms, and the terms.
func (w *worker) solveConstraint(_ *constraint.PackedInstruction, calldata []uint32) error {
	const sideOfC, noSide = 2, 3
	unknownSide, wanted := noSide, division{}
	w.sides = [3]scalar{}
	at := 4
	for side := range w.sides {
		for range calldata[1+side] {
			coefficient, wire := calldata[at], calldata[at+1]
			at += termWords
			if w.states[wire] == beingDivided {
				w.finishDivisions()
			}
			if w.states[wire] == solved {
				w.addTerm(&w.sides[side], coefficient, wire)
			} else if unknownSide != noSide || coefficient == constraint.CoeffIdZero {
				return errLeftToGnark
			} else {
				unknownSide, wanted.coefficient, wanted.wire = side, coefficient, wire
			}
		}
	}
	a, b, c := &w.sides[0], &w.sides[1], &w.sides[sideOfC]
	if unknownSide < sideOfC && !curve.IsZero(&w.sides[1-unknownSide]) {
		wanted.dividend, wanted.divisor, wanted.known = *c, w.sides[1-unknownSide], w.sides[unknownSide]
		w.divisions = append(w.divisions, wanted)
		w.states[wanted.wire] = beingDivided
		return nil
	}
	if !multiplyShort(a, a, b) && !multiplyShort(a, b, a) {
		w.field.Multiply(a, a, b)
		w.field.Multiply(a, a, &w.field.RSquared)
	}
	w.field.Subtract(a, c)
	if unknownSide != sideOfC && !curve.IsZero(a) {
		return errLeftToGnark
	}
	if unknownSide != noSide { // In 0 · x = 0, x is zero.
		w.setTerm(wanted.coefficient, wanted.wire, a)
	}
	return nil
}

// setTerm sets the wire from the value of its term, which it overwrites.
func (w *worker) setTerm(coefficient, wire uint32, value *scalar) {
	switch coefficient {
	case constraint.CoeffIdOne:
	case constraint.CoeffIdMinusOne:
		w.term, *value = *value, scalar{}
		w.field.Subtract(value, &w.term)
	default:
		w.field.Invert(&w.term, &w.circuit.Coefficients[coefficient])
		w.field.Multiply(value, value, &w.term)
	}
	w.set(wire, value)
}

// finishDivisions inverts all divisors at once, by Montgomery's trick. It takes their plain values for Montgomery
// forms, so each inverse gains a factor R². Two products with the plain 1 remove it from all.
func (w *worker) finishDivisions() {
	if len(w.divisions) == 0 {
		return
	}
	multiply := w.field.Multiply
	w.one = curve.One
	multiply(&w.inverse, &w.one, &w.field.RSquared)
	for i := range w.divisions {
		w.divisions[i].product = w.inverse
		multiply(&w.inverse, &w.inverse, &w.divisions[i].divisor)
	}
	w.field.Invert(&w.inverse, &w.inverse)
	multiply(&w.inverse, &w.inverse, &w.one)
	multiply(&w.inverse, &w.inverse, &w.one)
	for i := len(w.divisions) - 1; i >= 0; i-- {
		d := &w.divisions[i]
		multiply(&d.product, &d.product, &w.inverse)
		multiply(&w.inverse, &w.inverse, &d.divisor)
		if !multiplyShort(&d.dividend, &d.product, &d.dividend) {
			multiply(&d.dividend, &d.dividend, &d.product)
			multiply(&d.dividend, &d.dividend, &w.field.RSquared)
		}
		w.field.Subtract(&d.dividend, &d.known)
		w.setTerm(d.coefficient, d.wire, &d.dividend)
	}
	w.divisions = w.divisions[:0]
}
