// Each lane has a chain of its own in Montgomery's trick, and the eight chains share one inversion.
//
// A wide product divides by Q, and points are kept times R. The inversion is scaled so that slopes come out
// times S = √(QR). A slope's square is then times R as it stands, and so is its product with a difference
// times S/R.

#include "math/msm/wide_adder.hpp"

#include <utility>

#include "math/curve/curves.hpp"
#include "math/field/batch_inverse.hpp"

#ifdef __x86_64__
#include "math/field/wide.hpp"
#endif

namespace proofmill {

#ifdef __x86_64__

namespace {

using wide::Eight;
using wide::lanes;
using wide::Words;

template <class Group>
struct EightPoints {
  using Coordinate = Eight<typename Group::Field>;
  Coordinate x, y;

  static PM_WIDE EightPoints load(const Affine<Group>* const* points) {
    const auto words = Words<Affine<Group>>::load(points);
    return {Coordinate::unpack(words.word), Coordinate::unpack(words.word + Coordinate::words)};
  }

  PM_WIDE void store(Affine<Group>* const* points) const {
    Words<Affine<Group>> words;
    x.pack(words.word);
    y.pack(words.word + Coordinate::words);
    words.store(points);
  }
};

template <class Group>
struct alignas(64) Chords {
  EightPoints<Group> first;
  Eight<typename Group::Field> second_x, run, rise;  ///< The rise is times all the runs before it.
};

/// Q·S over each.
template <class Group>
PM_WIDE_FUNCTION Eight<typename Group::Field> invert(const Eight<typename Group::Field>& chain) {
  using Field = typename Group::Field;
  using Base = typename Eight<Field>::Base;
  constexpr unsigned spare_bits = Eight<Base>::spare_bits;
  constexpr Base scale{Base::Mod::power_of_two(64 * Base::Mod::limbs + spare_bits + spare_bits / 2)};
  // Points serve as the carriers, since they are whole blocks of 32 bytes.
  Affine<Group> carriers[lanes];
  Affine<Group>* places[lanes];
  Field values[lanes];
  for (std::size_t i = 0; i < lanes; ++i) places[i] = &carriers[i];
  EightPoints<Group>{chain.template reduced<2>(), {}}.store(places);
  for (std::size_t i = 0; i < lanes; ++i) values[i] = carriers[i].x;
  batch_inverse<Field>(values);
  for (std::size_t i = 0; i < lanes; ++i) carriers[i].x = values[i] * scale;
  return EightPoints<Group>::load(places).x;
}

template <class Group>
PM_WIDE_FUNCTION void add_chords(Affine<Group>* const* sums, const Affine<Group>* const* addends,
                                 std::span<Chords<Group>> scratch) {
  using Coordinate = Eight<typename Group::Field>;
  constexpr unsigned half_spare_bits = Eight<typename Coordinate::Base>::spare_bits / 2;
  const wide::Word one[Coordinate::words] = {wide::broadcast(1)};
  Coordinate chain = Coordinate::unpack(one);
  for (std::size_t i = 0; i < scratch.size(); ++i) {
    const auto first = scratch[i].first = EightPoints<Group>::load(sums + lanes * i);
    const auto second = EightPoints<Group>::load(addends + lanes * i);
    scratch[i].second_x = second.x;
    const Coordinate run = scratch[i].run = Coordinate::template difference<1>(second.x, first.x);
    scratch[i].rise = chain * Coordinate::template difference<1>(second.y, first.y);
    chain = chain * run;
  }
  chain = invert<Group>(chain);
  for (std::size_t i = scratch.size(); i-- > 0;) {
    const auto& [first, second_x, run, rise] = scratch[i];
    const Coordinate slope = chain * rise;
    chain = chain * run;
    const Coordinate x =
        Coordinate::template difference<2>(slope.squared(), first.x, second_x).template reduced<4>();
    const Coordinate fall = slope * Coordinate::template difference<1>(first.x, x).scaled(half_spare_bits);
    EightPoints<Group>{x, Coordinate::template difference<1>(fall, first.y).template reduced<4>()}.store(
        sums + lanes * i);
  }
}

}  // namespace

template <class Group>
struct WideAdder<Group>::Scratch {
  Chords<Group> chords[capacity / lanes];
};

template <class Group>
void WideAdder<Group>::flush() {
  if (count_ == 0) return;
  // Spare lanes repeat the last addition, and store the same point again.
  for (; count_ % lanes != 0; ++count_) {
    sums_[count_] = sums_[count_ - 1];
    addends_[count_] = addends_[count_ - 1];
  }
  add_chords<Group>(sums_, addends_, std::span(scratch_->chords, std::exchange(count_, 0) / lanes));
}

#else

template <class Group>
struct WideAdder<Group>::Scratch {};

template <class Group>
void WideAdder<Group>::flush() {}

#endif

template <class Group>
WideAdder<Group>::WideAdder() : scratch_(std::make_unique_for_overwrite<Scratch>()) {}

template <class Group>
WideAdder<Group>::~WideAdder() = default;

#define PM_INSTANTIATE(Group) template class WideAdder<Group>;
PM_FOR_EACH_GROUP(PM_INSTANTIATE)

}  // namespace proofmill
