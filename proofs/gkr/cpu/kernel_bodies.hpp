#pragma once

// The definitions of Kernels, compiled once for each instruction set. Every function that they call must be
// always inlined, or be a template on `Lanes`. Otherwise the linker could pick, for the whole program, a copy
// that uses instructions which the processor lacks.

#include "proofs/gkr/cpu/kernels.hpp"

namespace proofmill::gkr::cpu {

template <class Lanes>
template <class Step>
void Kernels<Lanes>::sum_rows(const Step& step, std::uint32_t begin, std::uint32_t end) {
  const Step own = step;  // A local copy, so that the compiler knows that no store changes it.
  for (std::uint32_t i = begin; i < end; i += Lanes::width) {
    Lanes::store(own.target.table + i,
                 own.template sum<Lanes>(i >> own.target.log_instances, own.target.instance_of(i), {}));
  }
}

template <class Lanes>
template <class Step>
void Kernels<Lanes>::run_packs(const Step& step, std::uint32_t begin, std::uint32_t end) {
  const Step own = step;
  for (std::uint32_t i = begin; i < end; i += Lanes::width) own.template run<Lanes>(i);
}

template <class Lanes>
template <class Step>
typename Step::template Sums<> Kernels<Lanes>::round(const Step& step, std::uint32_t begin,
                                                     std::uint32_t end) {
  using F = typename Step::Field;
  const Step own = step;
  const auto r = Lanes::splat(own.last_challenge());
  typename Step::template Sums<Lanes> total{};
  for (std::uint32_t i = begin; i < end; i += Lanes::width) total = total + own.template item<Lanes>(i, r);

  F lanes[Lanes::width];
  typename Step::template Sums<> sums{};
  for (std::size_t k = 0; k < sizeof(sums) / sizeof(F); ++k) {
    Lanes::store(lanes, total.at[k]);
    for (const F& lane : lanes) sums.at[k] = sums.at[k] + lane;
  }
  return sums;
}

template <class Lanes>
template <class F>
void Kernels<Lanes>::split(const F* from, F* low, F* high, std::size_t count, const F& r) {
  const auto factor = Lanes::splat(r);
  for (std::size_t i = 0; i < count; i += Lanes::width) {
    const auto whole = Lanes::load(from + i);
    const auto upper = whole * factor;
    Lanes::store(high + i, upper);
    Lanes::store(low + i, whole - upper);
  }
}

template <class Lanes>
template <class F>
void Kernels<Lanes>::add(F* to, const F* terms, std::size_t count) {
  for (std::size_t i = 0; i < count; i += Lanes::width) {
    Lanes::store(to + i, Lanes::load(to + i) + Lanes::load(terms + i));
  }
}

template <class Lanes>
template <class F>
void Kernels<Lanes>::multiply(F* to, const F* factors, std::size_t count) {
  for (std::size_t i = 0; i < count; i += Lanes::width) {
    Lanes::store(to + i, Lanes::load(to + i) * Lanes::load(factors + i));
  }
}

template <class Lanes>
template <class Pointer, class F>
F Kernels<Lanes>::dot(const F* weights, Pointer values, std::size_t count) {
  Pack<Lanes, F> total{};
  for (std::size_t i = 0; i < count; i += Lanes::width) {
    total = total + Lanes::load(weights + i) * Lanes::load(values + i);
  }
  F lanes[Lanes::width];
  Lanes::store(lanes, total);
  F sum{};
  for (const F& lane : lanes) sum = sum + lane;
  return sum;
}

}  // namespace proofmill::gkr::cpu

// The file that uses these macros must define a type named Lanes.
#define PM_INSTANTIATE_ROUND(F, Count, ...) \
  template RoundSums<F, Count> Kernels<Lanes>::round(const __VA_ARGS__&, std::uint32_t, std::uint32_t);
#define PM_INSTANTIATE_RANGE(kernel, ...) \
  template void Kernels<Lanes>::kernel(const __VA_ARGS__&, std::uint32_t, std::uint32_t);

/// For every field of challenges.
#define PM_INSTANTIATE_FIELD_KERNELS(F)                                         \
  PM_INSTANTIATE_RANGE(sum_rows, Evaluation<F>)                                 \
  PM_INSTANTIATE_ROUND(F, 2, Round<F, 2, false>)                                \
  PM_INSTANTIATE_ROUND(F, 2, Round<F, 2, true>)                                 \
  template void Kernels<Lanes>::split(const F*, F*, F*, std::size_t, const F&); \
  template void Kernels<Lanes>::add(F*, const F*, std::size_t);                 \
  template void Kernels<Lanes>::multiply(F*, const F*, std::size_t);            \
  template F Kernels<Lanes>::dot(const F*, F*, std::size_t);

/// For each type of value in a level of many instances.
#define PM_INSTANTIATE_INSTANCE_KERNELS(Value, F)         \
  PM_INSTANTIATE_RANGE(run_packs, GroupSums<Value, F>)    \
  PM_INSTANTIATE_RANGE(run_packs, InstanceFold<Value, F>) \
  PM_INSTANTIATE_ROUND(F, 2, InstanceRound<Value, F, 2>)

#define PM_INSTANTIATE_POWER_KERNELS(F)              \
  PM_INSTANTIATE_ROUND(F, 5, InstanceRound<F, F, 5>) \
  PM_INSTANTIATE_ROUND(F, 6, Round<F, 6, false>)     \
  PM_INSTANTIATE_ROUND(F, 6, Round<F, 6, true>)

#define PM_INSTANTIATE_M31_KERNELS                                       \
  PM_INSTANTIATE_FIELD_KERNELS(M31)                                      \
  PM_INSTANTIATE_FIELD_KERNELS(M31Quartic)                               \
  PM_INSTANTIATE_POWER_KERNELS(M31Quartic)                               \
  PM_INSTANTIATE_INSTANCE_KERNELS(M31, M31Quartic)                       \
  PM_INSTANTIATE_INSTANCE_KERNELS(M31Quartic, M31Quartic)                \
  PM_INSTANTIATE_ROUND(M31Quartic, 5, InstanceRound<M31, M31Quartic, 5>) \
  template M31Quartic Kernels<Lanes>::dot(const M31Quartic*, M31*, std::size_t);
