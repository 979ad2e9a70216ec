#pragma once

// The CPU's inner loops, on one thread. Each instruction set has a file of its own, compiled with its flags.

#include "proofs/gkr/steps/layer.hpp"

namespace proofmill::gkr::cpu {

/// Every count and offset given to a vector kernel is a multiple of this.
inline constexpr std::uint32_t max_lanes = 16;

struct Avx2Lanes;
struct Avx512Lanes;

template <class Lanes>
struct Kernels {
  template <class Step>
  static void sum_rows(const Step& step, std::uint32_t begin, std::uint32_t end);

  template <class Step>
  static void run_packs(const Step& step, std::uint32_t begin, std::uint32_t end);

  template <class Step>
  static typename Step::template Sums<> round(const Step& step, std::uint32_t begin, std::uint32_t end);

  /// Sets high = from · r and low = from − high, which doubles an eq table. `low` may equal `from`.
  template <class F>
  static void split(const F* from, F* low, F* high, std::size_t count, const F& r);

  template <class F>
  static void add(F* to, const F* terms, std::size_t count);

  template <class F>
  static void multiply(F* to, const F* factors, std::size_t count);

  template <class Pointer, class F>
  static F dot(const F* weights, Pointer values, std::size_t count);
};

}  // namespace proofmill::gkr::cpu
