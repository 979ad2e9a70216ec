#pragma once

#include <deque>

#include "base/time.hpp"
#include "protocol/trace.hpp"

namespace proofmill {

/// How much of its time one device works, from the traces of its proofs. Reads no clock, and trusts no trace.
class DeviceMeter {
 public:
  struct Reading {
    double utilisation = 0;  ///< The share of the window in which kernels ran.
    double busy = 0;         ///< The share in which a proof was between its first kernel and its last.
    Seconds kernel_time{}, busy_time{};
    std::uint64_t proofs = 0;
  };

  static constexpr Seconds window{10};

  /// `now` is when the trace arrived, which places the node's clock against ours.
  void add(const AttemptTrace& trace, TimePoint now);

  [[nodiscard]] Reading read(TimePoint now) const;

 private:
  /// Proofs that were close together, on the node's clock.
  struct Slice {
    Seconds start{}, end{}, kernel{}, busy{};
  };

  std::deque<Slice> slices_;
  TimePoint heard_;
  Seconds last_proof_{};
  Reading totals_;
};

}  // namespace proofmill
