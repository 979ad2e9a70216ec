#ifdef __x86_64__

#include <immintrin.h>

#include "proofs/gkr/cpu/kernel_bodies.hpp"
#include "proofs/gkr/cpu/vector_lanes.hpp"

namespace proofmill::gkr::cpu {

struct Avx2Unit {
  using Words = std::uint32_t __attribute__((vector_size(32)));
  using Longs = std::uint64_t __attribute__((vector_size(32)));

  static PM_INLINE Longs multiply_even(Words a, Words b) {
    return reinterpret_cast<Longs>(
        _mm256_mul_epu32(reinterpret_cast<__m256i>(a), reinterpret_cast<__m256i>(b)));
  }
};

struct Avx2Lanes : VectorLanes<Avx2Unit> {};

using Lanes = Avx2Lanes;
PM_INSTANTIATE_M31_KERNELS

}  // namespace proofmill::gkr::cpu

#endif
