#pragma once

// What clients and verifiers say to the coordinator.

#include "actors/node_messages.hpp"
#include "coordinator/job_book.hpp"
#include "proofs/verifier.hpp"

namespace proofmill::message {

/// Answered by KeyLoaded.
struct AddCircuit {
  std::shared_ptr<const CircuitSource> source;
  std::shared_ptr<const Verifier> verifier;
};

/// Answered by JobEnded.
struct Submit {
  Job job;
};

struct JobEnded {
  std::variant<std::vector<Outcome>, Error> outcomes;
};

/// A verifier to the coordinator.
struct PartitionEnded {
  PartitionId partition{};
  Outcome outcome;
};

}  // namespace proofmill::message

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::AddCircuit)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::Submit)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::JobEnded)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::PartitionEnded)
