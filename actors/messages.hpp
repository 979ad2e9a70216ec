#pragma once

// What the actors say to each other. Every message is sent without waiting, and an answer is a message of its
// own: in CAF a failed request ends its sender.

#include <caf/actor.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <memory>
#include <optional>

#include "coordinator/job_book.hpp"
#include "proofs/verifier.hpp"

namespace proofmill::message {

/// Client to coordinator, answered by KeyLoaded.
struct AddCircuit {
  std::shared_ptr<const groth16::AnyKey> key;
  std::shared_ptr<const Verifier> verifier;
  KeyUse use{};
};

/// Coordinator to node to engine, answered by KeyLoaded.
struct LoadKey {
  CircuitId circuit{};
  std::shared_ptr<const groth16::AnyKey> key;
  KeyUse use{};
};

struct KeyLoaded {
  CircuitId circuit{};
  std::optional<Error> failure;
};

/// Client to coordinator, answered by JobEnded.
struct Submit {
  Job job;
};

struct JobEnded {
  std::variant<std::vector<Outcome>, Error> outcomes;
};

/// Coordinator to node, answered by AttemptEnded.
struct StartAttempt {
  AttemptId attempt{};
  CircuitId circuit{};
  std::shared_ptr<const WitnessSource> input;
};

/// A synthesis thread to its node, and on to the engine, which answers with AttemptEnded.
struct Prove {
  AttemptId attempt{};
  CircuitId circuit{};
  PackedWitness witness;
};

struct AttemptEnded {
  AttemptId attempt{};
  Outcome outcome;
};

/// A verifier to the coordinator.
struct PartitionEnded {
  PartitionId partition{};
  Outcome outcome;
};

}  // namespace proofmill::message

// These hold pointers, and never leave the process.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::AddCircuit)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::LoadKey)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::KeyLoaded)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::Submit)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::JobEnded)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::StartAttempt)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::Prove)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::AttemptEnded)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::PartitionEnded)
