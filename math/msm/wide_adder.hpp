#pragma once

#include <memory>

#include "math/curve/point.hpp"

namespace proofmill {

/// BatchAdder's usual case, eight at a time: neither point is infinity, and their x differ. It needs
/// `use_ifma`.
template <class Group>
class WideAdder {
 public:
  WideAdder();
  WideAdder(const WideAdder&) = delete;
  WideAdder& operator=(const WideAdder&) = delete;
  ~WideAdder();

  void add(Affine<Group>& sum, const Affine<Group>& addend) {
    sums_[count_] = &sum;
    addends_[count_] = &addend;
    if (++count_ == capacity) flush();
  }

  void flush();

 private:
  // An inversion costs as much as a hundred of these additions.
  static constexpr std::size_t capacity = 131'072 / sizeof(Affine<Group>) / 8 * 8;

  struct Scratch;

  std::unique_ptr<Scratch> scratch_;
  Affine<Group>* sums_[capacity];
  const Affine<Group>* addends_[capacity];
  std::size_t count_ = 0;
};

}  // namespace proofmill
