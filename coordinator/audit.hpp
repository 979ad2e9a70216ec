#pragma once

#include <deque>
#include <vector>

#include "coordinator/job.hpp"

namespace proofmill {

/// A node's proof on its way through verification.
struct Audit {
  NodeId node{};
  std::shared_ptr<const OpenJob> job;
  AttemptResult result;
  Digest input{};  ///< What the node says that it synthesised.

  std::optional<std::string> fault;  ///< Why the proof is not valid.
  std::optional<Error> trouble;      ///< Why it could not be checked this time.
};

/// Takes the oldest audit and others of its circuit, which are cheaper together.
[[nodiscard]] std::vector<Audit> take_batch(std::deque<Audit>& waiting);

/// Fills in the verdicts of one batch, with the signals that each was checked against and a "verify" phase.
void verify_batch(std::vector<Audit>& batch);

}  // namespace proofmill
