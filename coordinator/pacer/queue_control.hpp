#pragma once

#include "base/time.hpp"

namespace proofmill {

/// PI control of the depth of a node's queue. Its output multiplies the rate at which the devices serve.
class QueueControl {
 public:
  struct Sample {
    Seconds span{};
    double queue = 0;     ///< Its mean over the span.
    double held = 0;      ///< The part of the span in which something other than the rate held the node back.
    Seconds period{};     ///< Between the devices' results, when they are busy.
    Seconds dead_time{};  ///< From a change of rate until the queue shows it.
  };

  explicit QueueControl(double target) : target_(target) {}

  void observe(const Sample& sample);

  [[nodiscard]] double factor() const { return factor_; }
  [[nodiscard]] double integral() const { return integral_; }
  [[nodiscard]] double queue() const { return queue_; }

 private:
  double target_;
  double queue_ = 0;
  double held_ = 1;
  double integral_ = 0;
  double factor_ = 1;
};

/// The weight of a sample that covers `span`, in a mean that forgets over `memory`.
[[nodiscard]] inline double weight_of(Seconds span, Seconds memory) {
  return span > Seconds{} ? span / (span + memory) : 0;
}

}  // namespace proofmill
