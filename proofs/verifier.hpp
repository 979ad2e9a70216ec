#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "math/field/bigint.hpp"

namespace proofmill {

/// Checks proofs for one circuit. Safe to share between threads.
class Verifier {
 public:
  virtual ~Verifier() = default;

  /// Why the proof is not valid for these signals, or nothing if it is. Any bytes are safe to pass.
  [[nodiscard]] virtual std::optional<std::string> find_fault(std::span<const U256> signals,
                                                              std::span<const std::byte> proof) const = 0;
};

}  // namespace proofmill
