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
	E(as(&field.RSquared)).SetBigInt(new(big.Int).Lsh(big.NewInt(1), 256))
	field.Invert = func(inverse, a *Scalar) { E(as(inverse)).Inverse(as(a)) }
	return field
}

// These are inlined, which a comparison of arrays is not.

// IsZero says whether the value is 0.
func IsZero(a *Scalar) bool { return a[0]|a[1]|a[2]|a[3] == 0 }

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
	if integer.Sign() < 0 || integer.Cmp(f.Integer) >= 0 {
		integer = new(big.Int).Mod(integer, f.Integer)
	}
	*value = Scalar{}
	copy(Words(value), integer.Bits())
}

// Add adds to the sum, in either form.
func (f *Field) Add(sum, a *Scalar) {
	s0, carry := bits.Add64(sum[0], a[0], 0)
	s1, carry := bits.Add64(sum[1], a[1], carry)
	s2, carry := bits.Add64(sum[2], a[2], carry)
	s3, _ := bits.Add64(sum[3], a[3], carry)
	d0, borrow := bits.Sub64(s0, f.Modulus[0], 0)
	d1, borrow := bits.Sub64(s1, f.Modulus[1], borrow)
	d2, borrow := bits.Sub64(s2, f.Modulus[2], borrow)
	d3, borrow := bits.Sub64(s3, f.Modulus[3], borrow)
	keep := -borrow
	sum[0], sum[1], sum[2], sum[3] = d0^(d0^s0)&keep, d1^(d1^s1)&keep, d2^(d2^s2)&keep, d3^(d3^s3)&keep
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
