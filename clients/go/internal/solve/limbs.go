package solve

// The arithmetic of polynomials whose coefficients are limbs. A limb is a signed integer of 256 bits, in two's complement.

import (
	"math/big"
	"math/bits"

	"proofmill/internal/curve"
)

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

// joinLimbs sets the integer to the sum of limb i · 2^(i · limbBits). No limb may be negative or have over 250 bits.
func joinLimbs(whole *big.Int, words []uint64, limbs []scalar, limbBits uint) []uint64 {
	words = resized(words, len(limbs)*int(limbBits)/64+2*len(scalar{}))
	clear(words)
	var carry scalar
	for i := range len(limbs) + 1 {
		at := uint(i) * limbBits
		part := carry
		if i < len(limbs) {
			addWrapping(&carry, &limbs[i], 0)
			part = lowBits(&carry, limbBits)
			shiftDown(&carry, limbBits)
		}
		for j, word := range &part {
			words[at/64+uint(j)] |= word << (at % 64)
			words[at/64+uint(j)+1] |= word >> (64 - at%64)
		}
	}
	whole.SetBits(curve.Reinterpret[big.Word](words))
	return words
}

// cutInteger gives limbs of at most 128 bits. It leaves out what does not fit in them.
func cutInteger(limbs []scalar, words []uint64, whole *big.Int, limbBits uint) []uint64 {
	words = resized(words, len(limbs)*int(limbBits)/64+3)
	clear(words)
	copy(curve.Reinterpret[big.Word](words), whole.Bits())
	for i := range limbs {
		at := uint(i) * limbBits
		from, by := words[at/64:], at%64
		limbs[i] = lowBits(&scalar{from[0]>>by | from[1]<<(64-by), from[1]>>by | from[2]<<(64-by)}, limbBits)
	}
	return words
}

// lowBits takes at most 128 bits.
func lowBits(value *scalar, count uint) scalar {
	return scalar{value[0] & (1<<count - 1), value[1] & (1<<(max(count, 64)-64) - 1)}
}

// addProduct adds the product of two polynomials to a third, which grows if it is shorter.
func addProduct(sum, a, b []scalar) []scalar {
	for len(sum) < len(a)+len(b)-1 {
		sum = append(sum, scalar{})
	}
	for j := range b {
		row := sum[j:][:len(a)]
		for shift, word := range &b[j] {
			if word != 0 {
				addMultiples(row, a, word, shift)
			}
		}
	}
	return sum
}

// addMultiples adds a · word · 2^(64·shift), limb by limb.
func addMultiples(sums, a []scalar, word uint64, shift int) {
	for i := range a {
		a0, a1, a2, a3 := a[i][0], a[i][1], a[i][2], a[i][3]
		for range shift {
			a0, a1, a2, a3 = 0, a0, a1, a2
		}
		high0, low0 := bits.Mul64(a0, word)
		high1, low1 := bits.Mul64(a1, word)
		high2, low2 := bits.Mul64(a2, word)
		low1, carry := bits.Add64(low1, high0, 0)
		low2, carry = bits.Add64(low2, high1, carry)
		low3, _ := bits.Add64(a3*word, high2, carry)
		sum := &sums[i]
		sum[0], carry = bits.Add64(sum[0], low0, 0)
		sum[1], carry = bits.Add64(sum[1], low1, carry)
		sum[2], carry = bits.Add64(sum[2], low2, carry)
		sum[3], _ = bits.Add64(sum[3], low3, carry)
	}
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
