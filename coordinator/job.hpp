#pragma once

#include <memory>
#include <optional>
#include <string>

#include "coordinator/scheduler.hpp"
#include "proofs/verifier.hpp"
#include "protocol/digest.hpp"

namespace proofmill {

/// What a partition's result is held to, taken from the request.
struct Expectation {
  std::optional<PublicSignals> signals;  ///< Absent where only synthesis can tell them.
  std::optional<Digest> input;           ///< The hash of the bytes that the node must have synthesised.
  std::function<Bytes()> read_input = nullptr;  ///< For the verifier's Claim.
};

/// A job as the dispatcher knows it. Where its inputs are is known to its maker, and to whoever passes its
/// work to nodes.
class OpenJob {
 public:
  virtual ~OpenJob() = default;

  /// It may read a file. An `environment` error may pass; any other means that the input is gone.
  [[nodiscard]] virtual Expectation expect(std::uint32_t partition) const = 0;

  JobSpec spec;
  std::string name;
  std::shared_ptr<const Verifier> verifier;
};

}  // namespace proofmill
