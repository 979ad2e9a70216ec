#ifdef __x86_64__

#include <immintrin.h>

#include "proofs/gkr/cpu/kernel_bodies.hpp"
#include "proofs/gkr/cpu/vector_lanes.hpp"

namespace proofmill::gkr::cpu {

struct Avx512Unit {
  using Words = std::uint32_t __attribute__((vector_size(64)));
  using Longs = std::uint64_t __attribute__((vector_size(64)));

  // The masked intrinsic is used because g++ 12 warns of an uninitialised value inside the plain one.
  static PM_INLINE Longs multiply_even(Words a, Words b) {
    return reinterpret_cast<Longs>(
        _mm512_maskz_mul_epu32(0xff, reinterpret_cast<__m512i>(a), reinterpret_cast<__m512i>(b)));
  }
};

struct Avx512Lanes : VectorLanes<Avx512Unit> {};

using Lanes = Avx512Lanes;
PM_INSTANTIATE_M31_KERNELS

}  // namespace proofmill::gkr::cpu

#endif
