#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "math/curve/point.hpp"

namespace proofmill {

/// Adds affine points in place, many at once. Sharing one inversion brings an addition to 5M + 1S, against
/// 8M + 2S for a projective one.
template <class Group>
class BatchAdder {
  using Field = typename Group::Field;
  using Point = Affine<Group>;

 public:
  BatchAdder() { pending_.reserve(capacity); }

  /// Makes `sum` into sum + addend by the next `flush`. Until then both must stay put, and `sum` must take
  /// part in no other addition.
  void add(Point& sum, const Point& addend) {
    if (addend.is_infinity()) return;
    if (sum.is_infinity()) {
      sum = addend;
      return;
    }
    Field run = addend.x - sum.x;
    const bool tangent = run.is_zero();
    if (tangent) [[unlikely]] {
      if (!(sum.y == addend.y) || sum.y.is_zero()) {
        sum = {};
        return;
      }
      run = sum.y.doubled();
    }
    pending_.push_back({product_, run, &sum, &addend, tangent});
    product_ *= run;
    if (pending_.size() == capacity) flush();
  }

  void flush() {
    if (pending_.empty()) return;
    Field inverse = product_.inverse();
    for (auto entry = pending_.rbegin(); entry != pending_.rend(); ++entry) {
      Point& p = *entry->sum;
      const Point& q = *entry->addend;
      const Field run_inverse = inverse * entry->earlier_runs;
      inverse *= entry->run;
      const Field slope = (entry->tangent ? (p.x.doubled() + p.x) * p.x : q.y - p.y) * run_inverse;
      const Field x = slope.squared() - p.x - q.x;
      p.y = slope * (p.x - x) - p.y;
      p.x = x;
    }
    pending_.clear();
    product_ = Field::one();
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
    Field earlier_runs;
    Field run;
    Point* sum;
    const Point* addend;
    bool tangent;
  };

  std::vector<Pending> pending_;
  Field product_ = Field::one();
};

}  // namespace proofmill
