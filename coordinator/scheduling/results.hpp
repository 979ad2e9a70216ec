#pragma once

#include "coordinator/scheduling/health.hpp"

namespace proofmill::scheduling {

/// What a partition fails with when its witness is to blame.
[[nodiscard]] Error invalid_proof(const std::string& fault);

/// Enters what nodes and verifiers say of attempts. Its calls are the Scheduler's of the same names.
class Results {
 public:
  Results(Books& books, Health& health) : books_(books), health_(health) {}

  [[nodiscard]] bool attempt_ended(Node& node, const AttemptResult& result, TimePoint now);
  [[nodiscard]] bool proof_judged(Node& node, AttemptId id, const std::optional<std::string>& fault,
                                  TimePoint now);

 private:
  void went_wrong(Node& node, AttemptId id, const Attempt& attempt, Mark::Kind kind, const Error& cause,
                  TimePoint now);

  /// The partition has been proved, so the fault was the marked node's.
  void blame(const Mark& mark, TimePoint now);

  Books& books_;
  Health& health_;
};

}  // namespace proofmill::scheduling
