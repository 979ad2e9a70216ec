package solve

import "proofmill/internal/curve"

// The functions that run an instruction take the code from its first word, and return the code after it.

func (w *worker) assert(code []uint32) ([]uint32, error) {
	a, code := w.operand(code[1:], &w.sides[0])
	b, code := w.operand(code, &w.sides[1])
	c, code := w.operand(code, &w.sides[2])
	if w.field.MultiplyPlain(&w.sides[0], a, b); !curve.AreEqual(&w.sides[0], c) {
		return nil, errLeftToGnark
	}
	return code, nil
}

func (w *worker) multiply(code []uint32) []uint32 {
	op, wire := code[0], &w.values[code[1]]
	a, code := w.operand(code[2:], &w.sides[0])
	b, code := w.operand(code, &w.sides[1])
	w.field.MultiplyPlain(wire, a, b)
	if op&adjustBit != 0 {
		return w.adjust(wire, code)
	}
	return code
}

// adjust turns the value of a constraint's side into the value of the wire that was unknown in it.
func (w *worker) adjust(wire *scalar, code []uint32) []uint32 {
	known, code := w.operand(code, &w.otherTerms)
	w.field.Subtract(wire, known)
	w.field.MultiplyPlain(wire, wire, &w.values[code[0]])
	return code[1:]
}
