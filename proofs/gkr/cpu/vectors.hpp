#pragma once

#include "base/parallel.hpp"
#include "proofs/gkr/cpu/kernels.hpp"
#include "proofs/gkr/cpu/prover.hpp"

namespace proofmill::gkr::cpu {

/// Arithmetic on arrays of any length, with the kernels of one instruction set. The prover and the verifier
/// share it.
class Vectors {
 public:
  explicit Vectors(Isa isa) : isa_(isa) {}

  /// Calls `use` with the fastest Kernels for F. The vector kernels are used only if `whole_packs` says that
  /// the work is a multiple of `max_lanes`.
  template <class F, class Use>
  [[nodiscard]] decltype(auto) with_kernels([[maybe_unused]] bool whole_packs, const Use& use) const {
#ifdef __x86_64__
    if constexpr (has_vector_kernels<F>) {
      if (whole_packs && isa_ == Isa::avx512) return use(Kernels<Avx512Lanes>{});
      if (whole_packs && isa_ == Isa::avx2) return use(Kernels<Avx2Lanes>{});
    }
#endif
    return use(Kernels<NarrowestLanes<F>>{});
  }

  template <class F>
  void multiply(F* to, const F* factors, std::size_t count) const {
    in_pieces<F>(count, [&](auto kernels, std::size_t first, std::size_t length) {
      kernels.multiply(to + first, factors + first, length);
    });
  }

  template <class Pointer, class F>
  [[nodiscard]] F dot(const F* weights, Pointer values, std::size_t count) const {
    F sum{};
    in_pieces<F>(count, [&](auto kernels, std::size_t first, std::size_t length) {
      sum = sum + kernels.dot(weights + first, values + first, length);
    });
    return sum;
  }

  template <class F>
  void fill(const WireEq<F>& eq) const {
    const std::uint32_t low = eq.low_bits();
    const auto fill_term = [&](const F* point, const F* scale, F* tables) {
      fill_table(point, low, scale_or_one(scale), tables);
      if (!eq.is_whole()) fill_table(point + low, eq.bits - low, F::one(), tables + (std::size_t{1} << low));
    };
    fill_term(eq.point, eq.scale, eq.tables);
    if (eq.other_point == nullptr) return;
    F* const other = eq.tables + eq.term_size();
    fill_term(eq.other_point, eq.other_scale, other);
    if (!eq.is_whole()) return;
    in_pieces<F>(eq.term_size(), [&](auto kernels, std::size_t first, std::size_t length) {
      kernels.add(eq.tables + first, other + first, length);
    });
  }

  template <class F>
  void fill(const InstanceEq<F>& eq) const {
    eq.tables[1] = F::one();
    for (std::uint32_t bit = 0; bit < eq.bits; ++bit) {
      const std::size_t size = std::size_t{1} << bit;
      split(eq.tables + size, eq.tables + 2 * size, size, eq.point[bit]);
    }
  }

  /// Fills `table` with scale · eq(point, ·), doubling its length for each coordinate.
  template <class F>
  void fill_table(const F* point, std::uint32_t bits, const F& scale, F* table) const {
    table[0] = scale;
    for (std::uint32_t bit = 0; bit < bits; ++bit) split(table, table, std::size_t{1} << bit, point[bit]);
  }

 private:
  template <class F, class Use>
  void in_pieces(std::size_t count, const Use& use) const {
    const std::size_t packed = count / max_lanes * max_lanes;
    if (packed > 0) with_kernels<F>(true, [&](auto kernels) { use(kernels, 0, packed); });
    if (packed < count) use(Kernels<OneLane>{}, packed, count - packed);
  }

  template <class F>
  void split(const F* from, F* to, std::size_t count, const F& r) const {
    in_pieces<F>(count, [&](auto kernels, std::size_t first, std::size_t length) {
      kernels.split(from + first, to + first, to + count + first, length, r);
    });
  }

  Isa isa_;
};

/// Cuts [0, count) into ranges of `grain` items, and sums `part(begin, end)` over them on all threads.
template <class T, class Part>
[[nodiscard]] T parallel_sum(std::size_t count, std::size_t grain, const Part& part) {
  if (count <= grain) return count == 0 ? T{} : part(0, count);
  std::vector<T> parts((count + grain - 1) / grain);
  parallel_ranges(count, grain,
                  [&](std::size_t begin, std::size_t end) { parts[begin / grain] = part(begin, end); });
  T sum{};
  for (const T& each : parts) sum = sum + each;
  return sum;
}

}  // namespace proofmill::gkr::cpu
