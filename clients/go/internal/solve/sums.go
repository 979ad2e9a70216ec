package solve

// In a plan's code, a sum that is one wire or one constant is its slot. Any other sum is a list of parts. A part is
// a header, the slots of the terms whose coefficient is 1, and then a coefficient's number and a slot for each other
// term. A part's terms are added as signed integers of five words, and reduced once.

import (
	"math"
	"math/bits"

	"proofmill/internal/curve"
)

type coefficientKind uint8

const (
	unit coefficientKind = iota
	shortPositive
	shortNegative
	long
)

// A header counts the terms whose coefficient is 1 in its lowest byte, and the others in the next.
const (
	headerBit    = 1 << 31
	morePartsBit = 1 << 30 // Another part of the same sum follows.
	maxSlots     = headerBit

	// With these bounds, the magnitude of a part stays below 2^63 times the modulus.
	maxTermsInPart = 127
	shortBits      = 56

	constantWire = math.MaxUint32 // In gnark's calldata.
)

type coefficient struct {
	magnitude         uint64 // Of a short one.
	kind              coefficientKind
	slot, inverseSlot uint32 // Zero until the planner needs them.
	plain, montgomery scalar
}

func classify(circuit *curve.Circuit) []coefficient {
	isShort := func(value *scalar) bool { return curve.IsWord(value) && value[0] < 1<<shortBits }
	all := make([]coefficient, len(circuit.Coefficients))
	for i := range all {
		c := &all[i]
		c.montgomery = circuit.Coefficients[i]
		circuit.Field.Multiply(&c.plain, &c.montgomery, &curve.One)
		var negative scalar
		circuit.Field.Subtract(&negative, &c.plain)
		switch {
		case c.plain == curve.One:
			c.kind = unit
		case isShort(&c.plain):
			c.kind, c.magnitude = shortPositive, c.plain[0]
		case isShort(&negative):
			c.kind, c.magnitude = shortNegative, negative[0]
		default:
			c.kind = long
		}
	}
	return all
}

// appendSum takes gnark's terms.
func (p *planner) appendSum(code, terms []uint32) []uint32 {
	if len(terms) == 0 {
		return append(code, p.slotOf(scalar{}))
	}
	if len(terms) == termWords {
		if kind, slot := p.readTerm(terms); kind == unit {
			return append(code, slot)
		}
	}
	for len(terms) > 0 {
		headerAt, others := len(code), p.scaledTerms[:0]
		code = append(code, headerBit)
		for count := 0; count < maxTermsInPart && len(terms) > 0; count, terms = count+1, terms[termWords:] {
			if kind, slot := p.readTerm(terms); kind == unit {
				code = append(code, slot)
				code[headerAt]++
			} else {
				others = append(others, terms[0], slot)
				code[headerAt] += 1 << 8
			}
		}
		if len(terms) > 0 {
			code[headerAt] |= morePartsBit
		}
		code, p.scaledTerms = append(code, others...), others
	}
	return code
}

// readTerm gives a constant term a slot of its own, and notes what reading a wire needs.
func (p *planner) readTerm(term []uint32) (kind coefficientKind, slot uint32) {
	c, wire := &p.coefficients[term[0]], term[1]
	if wire == 0 || wire == constantWire {
		if c.slot == 0 && c.kind != unit {
			c.slot = p.slotOf(c.plain)
		}
		return unit, c.slot
	}
	p.needsGnark = p.needsGnark || p.readyAt[wire] == 0
	p.mustFinish = p.mustFinish || p.readyAt[wire] > p.batch
	return c.kind, wire
}

// operand returns the value of the sum at the start of the code, and the code after it. The value is in a slot or in
// the scratch.
func (w *worker) operand(code []uint32, scratch *scalar) (*scalar, []uint32) {
	if code[0] < headerBit {
		return &w.values[code[0]], code[1:]
	}
	return scratch, w.addParts(scratch, code)
}

// evaluate stores the sum at the start of the code, and returns the code after it.
func (w *worker) evaluate(sum *scalar, code []uint32) []uint32 {
	if code[0] < headerBit {
		*sum = w.values[code[0]]
		return code[1:]
	}
	return w.addParts(sum, code)
}

// evaluateAll stores one sum after another.
func (w *worker) evaluateAll(sums []scalar, code []uint32) []uint32 {
	values := w.values
	for i := range sums {
		if code[0] < headerBit {
			sums[i], code = values[code[0]], code[1:]
		} else {
			code = w.addParts(&sums[i], code)
		}
	}
	return code
}

func unitWords(header uint32) int  { return int(uint8(header)) }
func otherWords(header uint32) int { return 2 * int(uint8(header>>8)) }

func skipSum(code []uint32) []uint32 {
	for code[0] >= headerBit {
		header := code[0]
		if code = code[1+unitWords(header)+otherWords(header):]; header&morePartsBit == 0 {
			return code
		}
	}
	return code[1:]
}

// addParts keeps the five words in local variables, so that they can stay in registers.
func (w *worker) addParts(sum *scalar, code []uint32) []uint32 {
	var s0, s1, s2, s3, s4, carry uint64
	for at := 0; ; {
		header := code[at]
		at++
		for end := at + unitWords(header); at < end; at++ {
			value := &w.values[code[at]]
			s0, carry = bits.Add64(s0, value[0], 0)
			s1, carry = bits.Add64(s1, value[1], carry)
			s2, carry = bits.Add64(s2, value[2], carry)
			s3, carry = bits.Add64(s3, value[3], carry)
			s4, _ = bits.Add64(s4, 0, carry)
		}
		for end := at + otherWords(header); at < end; at += 2 {
			c, value := &w.coefficients[code[at]], &w.values[code[at+1]]
			var t0, t1, t2, t3, t4 uint64
			switch {
			case c.kind == long:
				w.multiplyByLong(c, value)
				t0, t1, t2, t3 = w.term[0], w.term[1], w.term[2], w.term[3]
			case curve.IsWord(value):
				t1, t0 = bits.Mul64(c.magnitude, value[0])
			default:
				t0, t1, t2, t3, t4 = curve.TimesWord(value, c.magnitude)
			}
			if c.kind == shortNegative {
				s0, carry = bits.Sub64(s0, t0, 0)
				s1, carry = bits.Sub64(s1, t1, carry)
				s2, carry = bits.Sub64(s2, t2, carry)
				s3, carry = bits.Sub64(s3, t3, carry)
				s4, _ = bits.Sub64(s4, t4, carry)
			} else {
				s0, carry = bits.Add64(s0, t0, 0)
				s1, carry = bits.Add64(s1, t1, carry)
				s2, carry = bits.Add64(s2, t2, carry)
				s3, carry = bits.Add64(s3, t3, carry)
				s4, _ = bits.Add64(s4, t4, carry)
			}
		}
		if s4 == 0 && s3 < w.field.Modulus[3] {
			sum[0], sum[1], sum[2], sum[3] = s0, s1, s2, s3
		} else {
			w.field.ReduceSigned(sum, s0, s1, s2, s3, s4)
		}
		if header&morePartsBit == 0 {
			return code[at:]
		}
		s0, s1, s2, s3, s4 = sum[0], sum[1], sum[2], sum[3], 0
	}
}

// multiplyByLong leaves the product in w.term. A Montgomery product with one plain factor is plain.
func (w *worker) multiplyByLong(c *coefficient, value *scalar) {
	if curve.IsWord(value) {
		w.field.MultiplyByWord(&w.term, &c.plain, value[0])
	} else {
		w.field.Multiply(&w.term, &c.montgomery, value)
	}
}
