package curve

import (
	"math/big"
	"math/bits"
	"unsafe"
)

// Scalar is an element of the scalar field, as little-endian limbs.
type Scalar = [4]uint64

// One is the plain integer.
var One = Scalar{1}

// Field is a scalar field, whose modulus is below 2^255.
type Field struct {
	Integer           *big.Int // The modulus.
	Modulus, RSquared Scalar
	Multiply          func(product, a, b *Scalar) // The Montgomery product.
	Invert            func(inverse, a *Scalar)    // From and to Montgomery form.

	spareBits    uint   // The zeros above the modulus in four words.
	topOfModulus uint64 // Its highest 64 bits, rounded up.
}

type element[Element any] interface {
	*Element
	SetBigInt(*big.Int) *Element
	Inverse(*Element) *Element
}

// newField takes the product as a function, since a call through the type parameter would be slower.
func newField[Element any, E element[Element]](modulus *big.Int, multiply func(product, a, b *Scalar)) Field {
	field := Field{Integer: modulus, Multiply: multiply}
	as := func(value *Scalar) *Element { return (*Element)(unsafe.Pointer(value)) }
	copy(Words(&field.Modulus), modulus.Bits())
	field.spareBits = uint(256 - modulus.BitLen())
	field.topOfModulus = new(big.Int).Rsh(modulus, 192-field.spareBits).Uint64() + 1
	E(as(&field.RSquared)).SetBigInt(new(big.Int).Lsh(big.NewInt(1), 256))
	field.Invert = func(inverse, a *Scalar) { E(as(inverse)).Inverse(as(a)) }
	return field
}

// The next four functions are inlined, which a comparison of arrays is not.

// IsZero says whether the value is 0.
func IsZero(a *Scalar) bool { return a[0]|a[1]|a[2]|a[3] == 0 }

// AreEqual says whether two values are the same.
func AreEqual(a, b *Scalar) bool { return (a[0]^b[0])|(a[1]^b[1])|(a[2]^b[2])|(a[3]^b[3]) == 0 }

// IsBit says whether a plain value is 0 or 1.
func IsBit(a *Scalar) bool { return a[0]>>1|a[1]|a[2]|a[3] == 0 }

// IsWord says whether a plain value is below 2^64.
func IsWord(a *Scalar) bool { return a[1]|a[2]|a[3] == 0 }

// Words is a scalar's memory, as a big.Int takes it.
func Words(value *Scalar) []big.Word { return Reinterpret[big.Word](value[:]) }

// Integer returns a copy of a plain value.
func Integer(value Scalar) *big.Int { return new(big.Int).SetBits(Words(&value)) }

// SetInteger reduces any integer to a plain value.
func (f *Field) SetInteger(value *Scalar, integer *big.Int) {
	if integer.CmpAbs(f.Integer) >= 0 {
		integer = new(big.Int).Mod(integer, f.Integer)
	}
	*value = Scalar{}
	copy(Words(value), integer.Bits())
	if integer.Sign() < 0 {
		magnitude := *value
		*value = Scalar{}
		f.Subtract(value, &magnitude)
	}
}

// TimesWord returns the five words of a product, the lowest first.
func TimesWord(a *Scalar, word uint64) (p0, p1, p2, p3, p4 uint64) {
	high0, p0 := bits.Mul64(a[0], word)
	high1, p1 := bits.Mul64(a[1], word)
	high2, p2 := bits.Mul64(a[2], word)
	p4, p3 = bits.Mul64(a[3], word)
	p1, carry := bits.Add64(p1, high0, 0)
	p2, carry = bits.Add64(p2, high1, carry)
	p3, carry = bits.Add64(p3, high2, carry)
	return p0, p1, p2, p3, p4 + carry
}

// reduce takes an integer below 2^64 times the modulus. As in long division, the highest words give the quotient.
// That estimate of the quotient is at most 3 too small.
func (f *Field) reduce(value *Scalar, s0, s1, s2, s3, s4 uint64) {
	up, down := f.spareBits&63, -f.spareBits&63
	quotient, _ := bits.Div64(s4<<up|s3>>down, s3<<up|s2>>down, f.topOfModulus)
	m0, m1, m2, m3, m4 := TimesWord(&f.Modulus, quotient)
	for {
		var borrow uint64
		s0, borrow = bits.Sub64(s0, m0, 0)
		s1, borrow = bits.Sub64(s1, m1, borrow)
		s2, borrow = bits.Sub64(s2, m2, borrow)
		s3, borrow = bits.Sub64(s3, m3, borrow)
		if s4, borrow = bits.Sub64(s4, m4, borrow); borrow != 0 {
			return
		}
		value[0], value[1], value[2], value[3] = s0, s1, s2, s3
		m0, m1, m2, m3, m4 = f.Modulus[0], f.Modulus[1], f.Modulus[2], f.Modulus[3], 0
	}
}

// ReduceSigned takes five words in two's complement, whose magnitude is below 2^63 times the modulus.
func (f *Field) ReduceSigned(value *Scalar, s0, s1, s2, s3, s4 uint64) {
	if int64(s4) < 0 {
		// One modulus is enough for the usual case, and leaves reduce with nothing to correct.
		m0, m1, m2, m3, m4 := f.Modulus[0], f.Modulus[1], f.Modulus[2], f.Modulus[3], uint64(0)
		if ^s4 != 0 || ^s3 >= m3 {
			m0, m1, m2, m3, m4 = TimesWord(&f.Modulus, 1<<63)
		}
		var carry uint64
		s0, carry = bits.Add64(s0, m0, 0)
		s1, carry = bits.Add64(s1, m1, carry)
		s2, carry = bits.Add64(s2, m2, carry)
		s3, carry = bits.Add64(s3, m3, carry)
		s4, _ = bits.Add64(s4, m4, carry)
	}
	f.reduce(value, s0, s1, s2, s3, s4)
}

// MultiplyByWord multiplies in either form.
func (f *Field) MultiplyByWord(product, a *Scalar, word uint64) {
	if word == 1 {
		product[0], product[1], product[2], product[3] = a[0], a[1], a[2], a[3]
	} else if p0, p1, p2, p3, p4 := TimesWord(a, word); p4 == 0 && p3 < f.Modulus[3] {
		product[0], product[1], product[2], product[3] = p0, p1, p2, p3
	} else {
		f.reduce(product, p0, p1, p2, p3, p4)
	}
}

// MultiplyPlain takes and gives plain values. Most factors of a circuit are bits or limbs.
func (f *Field) MultiplyPlain(product, a, b *Scalar) {
	switch {
	case IsWord(a):
		f.MultiplyByWord(product, b, a[0])
	case IsWord(b):
		f.MultiplyByWord(product, a, b[0])
	default:
		f.Multiply(product, a, b)
		f.Multiply(product, product, &f.RSquared)
	}
}

// Subtract subtracts from the sum, in either form.
func (f *Field) Subtract(sum, a *Scalar) {
	d0, borrow := bits.Sub64(sum[0], a[0], 0)
	d1, borrow := bits.Sub64(sum[1], a[1], borrow)
	d2, borrow := bits.Sub64(sum[2], a[2], borrow)
	d3, borrow := bits.Sub64(sum[3], a[3], borrow)
	m0, m1, m2, m3 := f.Modulus[0]&-borrow, f.Modulus[1]&-borrow, f.Modulus[2]&-borrow, f.Modulus[3]&-borrow
	s0, carry := bits.Add64(d0, m0, 0)
	s1, carry := bits.Add64(d1, m1, carry)
	s2, carry := bits.Add64(d2, m2, carry)
	s3, _ := bits.Add64(d3, m3, carry)
	sum[0], sum[1], sum[2], sum[3] = s0, s1, s2, s3
}
