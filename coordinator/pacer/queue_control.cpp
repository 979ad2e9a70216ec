#include "coordinator/pacer/queue_control.hpp"

#include <algorithm>

namespace proofmill {
namespace {

constexpr double most_gain = 0.5;
constexpr double most_integral = 0.3;

/// In dead times. With the loop's gain at 0.4 of one, less would overshoot.
constexpr double integral_time = 8;

/// An empty queue hides how far the rate falls short, and for quick work the gain is too small to find out.
constexpr double empty_queue_push = 0.25;

/// Below this gain the queue wanders further between reports than they correct. The rate then runs a little
/// fast, and the limit in flight, which the node applies at once, holds the queue.
constexpr double least_useful_gain = 0.02;

}  // namespace

void QueueControl::observe(const Sample& sample) {
  queue_ += (sample.queue - queue_) * weight_of(sample.span, sample.period);
  held_ += (sample.held - held_) * weight_of(sample.span, sample.dead_time);
  if (sample.period <= Seconds{} || sample.dead_time <= Seconds{}) return;

  // A rate that is off by u moves the queue by u / period a second, and it takes the dead time to show.
  const double gain = std::min(most_gain, 0.4 * target_ * (sample.period / sample.dead_time));
  const double error = std::max(1 - queue_ / target_, -1.0);
  if (sample.held < 0.1 && held_ < 0.25) {
    const double part = std::min(sample.span / sample.dead_time, 1.0) / integral_time;
    integral_ = std::clamp(integral_ + gain * error * part, -most_integral, most_integral);
  }
  factor_ = 1 + gain * error + integral_ + std::max(least_useful_gain - gain, 0.0) +
            empty_queue_push * std::max(1 - queue_, 0.0);
}

}  // namespace proofmill
