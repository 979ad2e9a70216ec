#pragma once

#include <optional>

#include "protocol/flow.hpp"

namespace proofmill {

/// Seeks the number of concurrent syntheses at which one node makes the most of one circuit. It judges a cap
/// by its capacity, the mean concurrency over the mean duration. A slow spell lowers the capacity of every
/// cap alike, so it cannot talk the cap down.
///
/// It doubles the cap while that gains over 10%, then tries steps of 25% and 10% each way, keeping gains over
/// 2% and waiting longer after each failure. It moves only while the devices are short of work.
class CapClimber {
 public:
  explicit CapClimber(unsigned cores);

  /// `starved` is the part of `span` for which the devices were short of work.
  void observe(const CircuitFlow& flow, Seconds span, Seconds starved, Seconds held_by_memory);

  [[nodiscard]] unsigned cap() const { return cap_; }

  /// Syntheses a second at the best cap so far, if that has been seen to bind. A trial does not disturb it.
  [[nodiscard]] std::optional<double> capacity() const {
    return base_capacity_ > 0 ? std::optional(base_capacity_) : std::nullopt;
  }

 private:
  struct Batch {
    double count = 0;
    double time = 0;
    double squares = 0;
    double concurrency = 0;
    Seconds span{};
    Seconds starved{};
    Seconds held_by_memory{};

    [[nodiscard]] double capacity() const { return concurrency / time; }

    /// The standard error of the mean duration, over that mean.
    [[nodiscard]] double error() const;
  };

  [[nodiscard]] bool is_complete() const;
  void judge_base(const Batch& batch);
  void judge_trial(const Batch& batch);
  void start_trial();
  void start_afresh();

  unsigned most_;
  unsigned cap_;
  Batch batch_;

  unsigned base_;  ///< The best cap so far. A trial is under way if `cap_` differs.
  unsigned
      anchor_;  ///< The last base that was confirmed. Gains since may have come from a change in the work.
  double base_capacity_ = 0;
  double base_samples_ = 0;  ///< Behind `base_capacity_`; 0 if it has to be measured.

  bool doubling_ = true;
  bool was_surprised_ = false;
  unsigned step_ = 0;  ///< The next to try.
  unsigned failures_ = 0;
  unsigned hold_ = 0;  ///< Batches until the next trial.
};

}  // namespace proofmill
