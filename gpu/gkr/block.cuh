#pragma once

// How a card's threads hash, load and store in GKR's steps.

#include "gpu/commitment/block_sum.cuh"
#include "gpu/gkr/sha256.cuh"
#include "proofs/gkr/steps/level.hpp"

namespace proofmill::gkr::card {
namespace {

using commitment::card::block_threads;
using commitment::card::sum_block;
using commitment::card::sum_lanes;
using commitment::card::warp_threads;
using commitment::card::whole_warp;

/// The card's SHA-256 and atomic minimum. HostPlatform is the CPU's counterpart.
struct CardPlatform : OneLane {
  static __device__ __forceinline__ Hash sha256(const std::uint32_t* words, std::uint32_t count) {
    return sha256_of_words(words, count);
  }
  static __device__ __forceinline__ void atomic_min(std::uint32_t& target, std::uint32_t value) {
    atomicMin(&target, value);
  }
};

/// Four instances of M31 for each thread, which then fetches a gate's wires and coefficient once for all
/// four.
struct FourLanes {
  static constexpr std::uint32_t width = 4;

  struct alignas(16) Four {
    M31 at[width];

    PM_INLINE friend Four operator+(const Four& a, const Four& b) {
      return {{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2], a.at[3] + b.at[3]}};
    }
    PM_INLINE friend Four operator*(const Four& a, const Four& b) {
      return {{a.at[0] * b.at[0], a.at[1] * b.at[1], a.at[2] * b.at[2], a.at[3] * b.at[3]}};
    }
  };

  template <class T>
  using Of = Four;

  static PM_INLINE Four load(const M31* from) { return *reinterpret_cast<const Four*>(from); }
  static PM_INLINE void store(M31* to, const Four& value) { *reinterpret_cast<Four*>(to) = value; }
  static PM_INLINE Four splat(M31 value) { return {{value, value, value, value}}; }
};

/// Coalesced stores, for a whole warp whose threads write neighbouring elements. An element of the cubic
/// extension is three words. If each thread stored its own three, every memory sector would be written three
/// times, a third at a time. So the threads exchange words first.
struct WarpLanes : OneLane {
  using OneLane::store;

  static __device__ __forceinline__ void store(M31Cubic* to, const M31Cubic& value) {
    // Coordinate k of lane j is word 3j + k of the warp's 96, which lane (3j + k) mod 32 stores. Multiplying
    // by 11 solves for j, since 3 · 11 ≡ 1 (mod 32).
    const unsigned lane = threadIdx.x % warp_threads;
    const auto fetch = [&](M31 coordinate, unsigned k) {
      return M31{__shfl_sync(whole_warp, coordinate.value, static_cast<int>((lane - k) * 11 % warp_threads))};
    };
    const M31 c0 = fetch(value.c0, 0);
    const M31 c1 = fetch(value.c1, 1);
    const M31 c2 = fetch(value.c2, 2);
    M31* const words = reinterpret_cast<M31*>(to - lane);
    PM_UNROLL
    for (unsigned row = 0; row < 3; ++row) {
      const unsigned word = row * warp_threads + lane;
      const M31 upper = word % 3 == 1 ? c1 : c2;
      words[word] = word % 3 == 0 ? c0 : upper;
    }
  }
};

}  // namespace
}  // namespace proofmill::gkr::card
