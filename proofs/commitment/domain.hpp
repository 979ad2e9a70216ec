#pragma once

// The points at which a field's Reed–Solomon code evaluates, in one form for a CPU and a card.
//
// Point j is the combination of generator(b) over the set bits b of j. Symbol j of the codeword of a message
// m is Σ_k m[k] · Π point(j >> b), over the set bits b of k. To encode, repeat the message until it fills the
// codeword. Then for b from the message's top bit down to 0, and each j with bit b clear, apply the butterfly
// to the symbols j and j + 2^b, with point(j >> b) as its twiddle.

#include "math/binary/cantor.hpp"
#include "math/curve/curves.hpp"
#include "math/field/m31_quartic.hpp"
#include "math/ntt/roots.hpp"

namespace proofmill::commitment {

template <class Field>
struct Domain;

/// A subspace, with the additive NTT of Lin, Chung and Han.
template <>
struct Domain<binary::Gf128> {
  using Twiddle = binary::Gf128;

  static Twiddle generator(unsigned bit) { return binary::cantor_basis()[bit]; }
  static PM_INLINE Twiddle origin() { return {}; }
  static PM_INLINE Twiddle combine(Twiddle a, Twiddle b) { return a + b; }

  static PM_INLINE void butterfly(binary::Gf128& low, binary::Gf128& high, Twiddle twiddle) {
#ifdef __CUDA_ARCH__
    low = binary::device::multiply_add(twiddle, high, low);
#else
    low += twiddle * high;
#endif
    high += low;
  }
};

/// Roots of unity, in bit-reversed order. Point j >> 1 is the square of point j.
template <class Field, class Root>
struct RootsOfUnity {
  using Twiddle = Root;

  static PM_INLINE Twiddle origin() { return Root::one(); }
  static PM_INLINE Twiddle combine(const Twiddle& a, const Twiddle& b) { return a * b; }

  static PM_INLINE void butterfly(Field& low, Field& high, const Twiddle& twiddle) {
    const Field product = high * twiddle;
    high = low - product;
    low = low + product;
  }
};

template <>
struct Domain<M31Quartic> : RootsOfUnity<M31Quartic, M31Complex> {
  static Twiddle generator(unsigned bit) { return M31Complex::root_of_unity(bit + 1); }
};

template <>
struct Domain<Bn254Fr> : RootsOfUnity<Bn254Fr, Bn254Fr> {
  static Twiddle generator(unsigned bit) { return root_of_unity<Bn254Fr>(5, bit + 1); }
};

}  // namespace proofmill::commitment
