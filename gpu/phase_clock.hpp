#pragma once

#include <string>
#include <vector>

#include "gpu/runtime.hpp"
#include "proofs/engine.hpp"

namespace proofmill::gpu {

/// Times the phases of a stream's work with events, which it keeps from one use to the next.
class PhaseClock {
 public:
  explicit PhaseClock(const Stream& stream) : stream_(&stream) {}

  void reset() { names_.clear(); }

  /// What is queued from here on belongs to this phase. A phase may recur.
  void begin(const std::string& name);

  void end() { record(); }

  /// Waits for the end, and gives each phase's total.
  [[nodiscard]] std::vector<PhaseTime> finish() const;

 private:
  void record();

  const Stream* stream_;
  std::vector<Event> events_;
  std::vector<std::string> names_;
};

}  // namespace proofmill::gpu
