#pragma once

// GF(2^128), modulo x^128 + x^7 + x^2 + x + 1, on the card.
//
// The carry-less multiply `clmad` needs sm_80 and nvcc 13.3. Elsewhere the product is made of integer ones.
//
// gf128.hpp includes this file for the card's compiler, once it has defined Gf128.

#include <cstdint>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && \
    __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1303
#define PM_HAS_CLMAD 1
#else
#define PM_HAS_CLMAD 0
#endif

namespace proofmill::binary::device {
namespace {

/// A polynomial of up to 256 bits. A sum of products is kept so, and reduced once.
struct Wide {
  std::uint64_t w0, w1, w2, w3;
};

#if PM_HAS_CLMAD

__device__ __forceinline__ std::uint64_t clmad_lo(std::uint64_t a, std::uint64_t b, std::uint64_t sum) {
  asm("clmad.lo.u64 %0, %1, %2, %0;" : "+l"(sum) : "l"(a), "l"(b));
  return sum;
}

__device__ __forceinline__ std::uint64_t clmad_hi(std::uint64_t a, std::uint64_t b, std::uint64_t sum) {
  asm("clmad.hi.u64 %0, %1, %2, %0;" : "+l"(sum) : "l"(a), "l"(b));
  return sum;
}

/// Karatsuba's method would save two of the eight `clmad`, and on Hopper its XORs cost as much.
__device__ __forceinline__ Wide add_product(Wide sum, Gf128 a, Gf128 b) {
  return {clmad_lo(a.low, b.low, sum.w0),
          clmad_lo(a.high, b.low, clmad_lo(a.low, b.high, clmad_hi(a.low, b.low, sum.w1))),
          clmad_hi(a.high, b.low, clmad_hi(a.low, b.high, clmad_lo(a.high, b.high, sum.w2))),
          clmad_hi(a.high, b.high, sum.w3)};
}

__device__ __forceinline__ Gf128 reduce(Wide value) {
  constexpr std::uint64_t x128 = 0x87;
  const std::uint64_t w2 = clmad_hi(value.w3, x128, value.w2);
  return {clmad_lo(w2, x128, value.w0), clmad_hi(w2, x128, clmad_lo(value.w3, x128, value.w1))};
}

#else

/// An integer product of every fourth bit adds at most eight ones in a place, so no carry reaches the next
/// place that is kept.
__device__ __forceinline__ std::uint64_t carryless_32(std::uint32_t a, std::uint32_t b) {
  constexpr std::uint32_t every_fourth = 0x11111111;
  std::uint64_t product = 0;
  PM_UNROLL
  for (unsigned place = 0; place < 4; ++place) {
    std::uint64_t sum = 0;
    PM_UNROLL
    for (unsigned i = 0; i < 4; ++i)
      sum ^= std::uint64_t{a & every_fourth << i} * (b & every_fourth << (place - i) % 4);
    product |= sum & 0x1111111111111111U << place;
  }
  return product;
}

/// By Karatsuba's method, as is `add_product`.
__device__ __noinline__ Gf128 carryless_64(std::uint64_t a, std::uint64_t b) {
  const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
  const std::uint64_t lower = carryless_32(low(a), low(b));
  const std::uint64_t upper = carryless_32(low(a >> 32), low(b >> 32));
  const std::uint64_t middle = carryless_32(low(a ^ a >> 32), low(b ^ b >> 32)) ^ lower ^ upper;
  return {lower ^ middle << 32, upper ^ middle >> 32};
}

__device__ __noinline__ Wide add_product(Wide sum, Gf128 a, Gf128 b) {
  const Gf128 lower = carryless_64(a.low, b.low);
  const Gf128 upper = carryless_64(a.high, b.high);
  const Gf128 middle = carryless_64(a.low ^ a.high, b.low ^ b.high) + lower + upper;
  return {sum.w0 ^ lower.low, sum.w1 ^ lower.high ^ middle.low, sum.w2 ^ upper.low ^ middle.high,
          sum.w3 ^ upper.high};
}

__device__ __forceinline__ Gf128 reduce(Wide value) {
  const auto kept = [](std::uint64_t x) { return x ^ x << 1 ^ x << 2 ^ x << 7; };
  const auto carried = [](std::uint64_t x) { return x >> 63 ^ x >> 62 ^ x >> 57; };
  const std::uint64_t w2 = value.w2 ^ carried(value.w3);
  return {value.w0 ^ kept(w2), value.w1 ^ kept(value.w3) ^ carried(w2)};
}

#endif

/// a·b + c, for the cost of the product.
__device__ __forceinline__ Gf128 multiply_add(Gf128 a, Gf128 b, Gf128 c) {
  return reduce(add_product({c.low, c.high, 0, 0}, a, b));
}

__device__ __forceinline__ Gf128 multiply(Gf128 a, Gf128 b) { return multiply_add(a, b, {}); }

}  // namespace
}  // namespace proofmill::binary::device
