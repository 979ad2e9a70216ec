#pragma once

// What a node actor and its owner say to each other. The owner is the coordinator in one process, or a
// worker's link to it. Every message is sent without waiting, and an answer is a message of its own: in CAF a
// failed request ends its sender.

#include <caf/allowed_unsafe_message_type.hpp>
#include <memory>
#include <optional>

#include "proofs/circuit_source.hpp"
#include "proofs/witness_source.hpp"
#include "protocol/report.hpp"
#include "protocol/work.hpp"

namespace proofmill::message {

// To the node, which also takes a Pace. It sends a NodeReport at each interval.

/// Joins the node's backlog, and is answered by exactly one AttemptResult.
struct StartAttempt {
  Work work;
  std::shared_ptr<const CircuitSource> circuit;
  std::shared_ptr<const WitnessSource> input;
};

/// Ends an attempt as `returned`, unless it has ended or, with `only_waiting`, its synthesis has begun.
struct Withdraw {
  AttemptId attempt{};
  bool only_waiting = false;
};

/// Loads a key on every device and pins it there. It is answered by KeyLoaded.
struct Preload {
  CircuitId id{};
  std::shared_ptr<const CircuitSource> circuit;
};

/// Unpins a key, and drops it from the cards and from memory once it is idle.
struct Evict {
  CircuitId circuit{};
};

// From the node.

struct KeyLoaded {
  CircuitId circuit{};
  std::optional<Error> failure;
};

/// A device cannot go on in this process. The node has given all its work back, and returns what comes later.
struct NodeBroken {
  std::string cause;
};

}  // namespace proofmill::message

// These hold pointers, and never leave the process.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::StartAttempt)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::Withdraw)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::Preload)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::Evict)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::KeyLoaded)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::NodeBroken)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::AttemptResult)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::NodeReport)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::Pace)
