#pragma once

#include <algorithm>
#include <memory>
#include <mutex>

#include "base/time.hpp"

namespace proofmill {

/// A value that many may ask for, and that is made for them all. It is kept for ten times what it took to
/// make, so a small farm's is always fresh and a large one's costs a tenth of a core at most.
template <class T>
class Cached {
 public:
  template <class Make>
  [[nodiscard]] std::shared_ptr<const T> get(const Make& make) {
    const std::scoped_lock lock(mutex_);
    const TimePoint start = steady_now();
    if (value_ && start < stale_) return value_;
    value_ = std::make_shared<const T>(make());
    stale_ = start + std::min<Seconds>(10 * (steady_now() - start), longest);
    return value_;
  }

 private:
  static constexpr Seconds longest{5};

  std::mutex mutex_;
  std::shared_ptr<const T> value_;
  TimePoint stale_;
};

}  // namespace proofmill
