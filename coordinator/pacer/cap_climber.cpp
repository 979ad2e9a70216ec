#include "coordinator/pacer/cap_climber.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace proofmill {
namespace {

constexpr std::array steps{1.25, 0.8, 1.1, 0.9};

constexpr double doubling_gain = 1.10;
constexpr double least_gain_to_double_again = 1.4;
constexpr double step_gain = 1.02;
constexpr double shift = 0.10;

// A batch ends when its mean is sure enough for the gain that it has to show.
constexpr double least_doubling_batch = 6;
constexpr double doubling_error = 0.05;
constexpr double least_batch = 20;
constexpr double step_error = 0.018;
constexpr double most_batch = 200;

/// The base's capacity is a mean over at most this many, so that it follows a slow drift.
constexpr double most_base_samples = 200;

constexpr unsigned longest_hold = 32;
constexpr unsigned most_syntheses = 512;

}  // namespace

double CapClimber::Batch::error() const {
  return std::sqrt(std::max(squares * count / (time * time) - 1, 0.0) / (count - 1));
}

CapClimber::CapClimber(unsigned cores)
    : most_(std::clamp(cores, 2U, most_syntheses)), cap_(cautious_cap(cores)), base_(cap_), anchor_(cap_) {}

void CapClimber::observe(const CircuitFlow& flow, Seconds span, Seconds starved, Seconds held_by_memory) {
  if (flow.synthesis_cap != cap_) return;
  batch_.count += flow.syntheses;
  batch_.time += flow.synthesis_time.count();
  batch_.squares += flow.synthesis_squares;
  batch_.concurrency += flow.concurrency;
  batch_.span += span;
  batch_.starved += starved;
  batch_.held_by_memory += held_by_memory;
  if (!is_complete()) return;

  const Batch batch = std::exchange(batch_, {});
  const double concurrency = batch.concurrency / batch.count;
  if (concurrency < 0.85 * cap_) {
    if (batch.held_by_memory < batch.span / 2) {
      // The cap is not what holds the node back, and says nothing until it is.
      anchor_ = base_ = cap_;
      base_samples_ = base_capacity_ = 0;
      return;
    }
    // Memory is the cap in effect, and the best may lie below it.
    if (cap_ == base_) cap_ = base_ = anchor_ = static_cast<unsigned>(std::ceil(std::max(concurrency, 1.0)));
  }
  if (cap_ == base_) {
    judge_base(batch);
  } else {
    judge_trial(batch);
  }
  if (base_samples_ > 0 && hold_ == 0 && batch.starved > batch.span / 4) start_trial();
}

bool CapClimber::is_complete() const {
  if (batch_.count < (doubling_ ? least_doubling_batch : least_batch)) return false;
  return batch_.count >= most_batch || batch_.error() <= (doubling_ ? doubling_error : step_error);
}

void CapClimber::judge_base(const Batch& batch) {
  if (base_samples_ > 0 && std::abs(batch.capacity() / base_capacity_ - 1) > shift + batch.error()) {
    start_afresh();
    step_ = 0;
    was_surprised_ = false;
    return;
  }
  const double samples = base_samples_ + batch.count;
  base_capacity_ += (batch.capacity() - base_capacity_) * batch.count / samples;
  base_samples_ = std::min(samples, most_base_samples);
  anchor_ = base_;
  if (hold_ > 0) --hold_;
}

void CapClimber::judge_trial(const Batch& batch) {
  const double gain = batch.capacity() / base_capacity_;
  const double step = static_cast<double>(std::max(cap_, base_)) / std::min(cap_, base_);
  // A gain beyond the step means that the work changed, unless it comes twice, as at the edge of thrashing.
  const bool is_surprise = gain > step * (1 + batch.error());
  if (!std::exchange(was_surprised_, is_surprise) && is_surprise) {
    start_afresh();
  } else if (gain > (doubling_ ? doubling_gain : step_gain)) {
    base_ = cap_;
    if (doubling_ || is_surprise) anchor_ = base_;
    base_capacity_ = batch.capacity();
    base_samples_ = batch.count;
    failures_ = 0;
    // Gains shrink as the cap grows, so a doubling that gained little is not worth repeating. Its batch was
    // too
    // small a base for a finer step.
    if (doubling_ && gain < least_gain_to_double_again) {
      doubling_ = false;
      hold_ = 1;
    }
  } else {
    cap_ = base_;
    if (std::exchange(doubling_, false)) {
      step_ = gain > 0.9 ? 0 : 1;
    } else {
      // A gain too small to keep is still a reason to look the same way again.
      if (gain < 1 || failures_ % 2 == 1) step_ = (step_ + 1) % steps.size();
      ++failures_;
    }
    hold_ = std::clamp((1U << std::min(failures_, 10U)) / 2, 1U, longest_hold);
  }
}

void CapClimber::start_trial() {
  if (doubling_ && base_ < most_) {
    cap_ = std::min(2 * base_, most_);
    return;
  }
  doubling_ = false;
  for (std::size_t tried = 0; tried < steps.size(); ++tried, step_ = (step_ + 1) % steps.size()) {
    const auto scaled = static_cast<unsigned>(std::lround(base_ * steps[step_]));
    cap_ =
        std::clamp(steps[step_] > 1 ? std::max(scaled, base_ + 1) : std::min(scaled, base_ - 1), 1U, most_);
    if (cap_ != base_) return;
  }
}

void CapClimber::start_afresh() {
  cap_ = base_ = anchor_;
  base_samples_ = 0;
  failures_ = 0;
  // Two batches must agree, since one may straddle the change.
  hold_ = doubling_ ? 0 : 2;
}

}  // namespace proofmill
