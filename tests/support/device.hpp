#pragma once

// The tests of MSMs, transforms and proofs run on the device that PROOFMILL_TEST_DEVICE names, or on the CPU.

#include <cstdlib>
#include <vector>

#include "worker/device_choice.hpp"

namespace proofmill::test {

inline DeviceChoice device() {
  const char* name = std::getenv("PROOFMILL_TEST_DEVICE");
  return DeviceChoice::parse(name != nullptr ? name : "cpu").settled(true);
}

inline bool on_card() { return device().kind == DeviceChoice::Kind::cuda; }

/// The planner's own choice, and on a card also the paths that only large inputs would take.
inline std::vector<gpu::Tuning> tunings() {
  if (!on_card()) return {{}};
  return {{}, {20, 1, 0, 2}, {43, 5, 1, 0}, {63, std::nullopt, 4, 7}};
}

}  // namespace proofmill::test
