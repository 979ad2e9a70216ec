#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "math/field/ifma.hpp"
#include "math/msm/wide_adder.hpp"

namespace proofmill {

/// Adds affine points in place, many at once. Sharing one inversion brings an addition to 5M + 1S, against
/// 8M + 2S for a projective one.
template <class Group>
class BatchAdder {
  using Field = typename Group::Field;
  using Point = Affine<Group>;

 public:
  /// Makes `sum` into sum + addend by the next `flush`. Until then both must stay put, and `sum` must take
  /// part in no other addition.
  void add(Point& sum, const Point& addend) {
    if (addend.is_infinity()) return;
    if (sum.is_infinity()) {
      sum = addend;
      return;
    }
    if (wide_ && sum.x != addend.x) {
      wide_->add(sum, addend);
      return;
    }
    Pending& entry = pending_[count_];
    entry.run = addend.x - sum.x;
    entry.slope = addend.y - sum.y;
    if (entry.run.is_zero()) [[unlikely]] {
      if (!entry.slope.is_zero() || sum.y.is_zero()) {
        sum = {};
        return;
      }
      entry.run = sum.y.doubled();
      entry.slope = (sum.x.doubled() + sum.x) * sum.x;
    }
    entry.sum = &sum;
    entry.addend = &addend;
    if (++count_ == capacity) flush();
  }

  // A product's latency is 1.6 times its throughput, and the processor looks little more than one ahead. So
  // no product here needs the one before it: each step is a pass of its own, and there are two chains.
  void flush() {
    if (wide_) wide_->flush();
    const std::span<Pending> batch(pending_.data(), std::exchange(count_, 0));
    if (batch.empty()) return;
    Field chain[] = {Field::one(), Field::one()};
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch[i].slope *= chain[i % 2];
      chain[i % 2] *= batch[i].run;
    }
    const Field inverse = (chain[0] * chain[1]).inverse();
    chain[0] = std::exchange(chain[1], chain[0] * inverse) * inverse;
    for (std::size_t i = batch.size(); i-- > 0;) {
      batch[i].slope *= chain[i % 2];
      chain[i % 2] *= batch[i].run;
    }
    for (Pending& entry : batch) entry.run = entry.slope.squared();
    for (Pending& entry : batch) {
      const Field x = entry.run - entry.sum->x - entry.addend->x;
      entry.run = entry.sum->x - x;
      entry.sum->x = x;
    }
    for (Pending& entry : batch) entry.run *= entry.slope;
    for (Pending& entry : batch) entry.sum->y = entry.run - entry.sum->y;
  }

  /// Consecutive points to be summed.
  struct Run {
    std::uint32_t start;
    std::uint32_t length;
  };

  /// Leaves each run's sum in its first point, by adding its upper half to its lower half until one point
  /// remains. Every round is one batch over all runs, so uneven runs cost nothing extra. Consumes `runs`.
  void sum_runs(std::span<Point> points, std::vector<Run>& runs) {
    while (!runs.empty()) {
      std::size_t unfinished = 0;
      for (const Run run : runs) {
        const std::uint32_t kept = (run.length + 1) / 2;
        for (std::uint32_t i = kept; i < run.length; ++i)
          add(points[run.start + i - kept], points[run.start + i]);
        if (kept > 1) runs[unfinished++] = {run.start, kept};
      }
      runs.resize(unfinished);
      flush();
    }
  }

 private:
  // An inversion costs about 150 products, so this many leave it 2% of the work while the batch stays in L2.
  static constexpr std::size_t capacity = 1024;

  struct Pending {
    Field slope;  ///< At first only its numerator.
    Field run;    ///< The denominator, and then scratch.
    Point* sum;
    const Point* addend;
  };

  std::unique_ptr<WideAdder<Group>> wide_ = use_ifma ? std::make_unique<WideAdder<Group>>() : nullptr;
  Buffer<Pending> pending_{capacity};
  std::size_t count_ = 0;
};

}  // namespace proofmill
