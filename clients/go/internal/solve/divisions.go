package solve

// A range check or a lookup divides by a challenge minus each value that it checks. Millions of such divisors have only as
// many values as the table has rows, so each worker keeps the inverses that it has computed. The other divisions
// wait in a batch, and share one inversion.

import (
	"math/bits"

	"proofmill/internal/curve"
)

const (
	maxBatchSize = 512     // A batch of this size stays in the processor's cache.
	maxInverses  = 1 << 17 // The rows of the largest table of gnark's range checks.
)

type division struct {
	dividend, divisor scalar
	product           scalar // Of the divisors before it.
	wire              *scalar
	adjustment        []uint32 // The code for adjust, or nil.
}

// knownInverse is at the place that the lowest bits of its divisor give, so that consecutive divisors never collide.
type knownInverse struct{ divisor, inverse scalar }

func newInverses(divisions int) []knownInverse {
	return newLarge[knownInverse](min(1<<bits.Len(uint(divisions/2)), maxInverses))
}

func (w *worker) placeOf(divisor *scalar) *knownInverse {
	return &w.inverses[divisor[0]&uint64(len(w.inverses)-1)]
}

func (w *worker) divide(code []uint32) ([]uint32, error) {
	if len(w.divisions) == maxBatchSize {
		w.finishDivisions()
	}
	op, d := code[0], &w.divisions[:len(w.divisions)+1][len(w.divisions)]
	d.wire, d.adjustment = &w.values[code[1]], nil
	code = w.evaluate(&d.divisor, w.evaluate(&d.dividend, code[2:]))
	if op&adjustBit != 0 {
		d.adjustment, code = code, skipSum(code)[1:]
	}
	switch {
	case !curve.IsZero(&d.divisor):
		w.divisions = w.divisions[:len(w.divisions)+1]
	case curve.IsZero(&d.dividend): // In 0 · x = 0, gnark makes x zero.
		*d.wire = scalar{}
	default:
		return nil, errLeftToGnark
	}
	return code, nil
}

func (w *worker) finishDivisions() {
	// Go has no prefetch instruction. In a loop this short, the processor fetches many entries at once.
	var fetched uint64
	for i := range w.divisions {
		fetched += w.placeOf(&w.divisions[i].divisor).divisor[0]
	}
	w.fetched = fetched

	left := w.divisions[:0]
	for i := range w.divisions {
		d := &w.divisions[i]
		if known := w.placeOf(&d.divisor); curve.AreEqual(&known.divisor, &d.divisor) {
			w.finishDivision(d, &known.inverse)
		} else {
			left = append(left, *d)
		}
	}
	if len(left) > 0 {
		w.invertAndFinish(left)
	}
	w.divisions = w.divisions[:0]
}

// invertAndFinish uses Montgomery's trick. It takes the divisors' plain values for Montgomery forms, so each inverse
// gains a factor R². Two products with the plain 1 remove it from all.
func (w *worker) invertAndFinish(divisions []division) {
	multiply, inverse := w.field.Multiply, &w.inverse
	multiply(inverse, &curve.One, &w.field.RSquared)
	for i := range divisions {
		divisions[i].product = *inverse
		multiply(inverse, inverse, &divisions[i].divisor)
	}
	w.field.Invert(inverse, inverse)
	multiply(inverse, inverse, &curve.One)
	multiply(inverse, inverse, &curve.One)
	for i := len(divisions) - 1; i >= 0; i-- {
		d := &divisions[i]
		multiply(&d.product, &d.product, inverse)
		multiply(inverse, inverse, &d.divisor)
		w.finishDivision(d, &d.product)
		known := w.placeOf(&d.divisor)
		known.divisor, known.inverse = d.divisor, d.product
	}
}

func (w *worker) finishDivision(d *division, inverse *scalar) {
	w.field.MultiplyPlain(d.wire, &d.dividend, inverse)
	if d.adjustment != nil {
		w.adjust(d.wire, d.adjustment)
	}
}
