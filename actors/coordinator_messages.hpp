#pragma once

// What the coordinator's actor says and hears. Its *keeper* holds the jobs: the journal's actor in a farm.
// Each node has a *handle*: a stand-in in a farm. In one process, a single actor is both.

#include "actors/node_messages.hpp"
#include "coordinator/dispatcher.hpp"

namespace proofmill::message {

/// From anyone.
struct Errand {
  DispatcherErrand run;
};

// From a handle, which thereby takes the place of any earlier one for its node.

struct NodeJoined {
  NodeId node{};
  NodeFacts facts;
  std::vector<HeldAttempt> held;
};

struct Delivered {
  AttemptResult result;
  Digest input{};
};

struct Leaving {};
struct Left {};

struct NodeSaid {
  NodeId node{};
  std::variant<NodeReport, Delivered, Leaving, Left> news;
};

// To a handle, which also gets Withdraw, Evict and Pace. The keeper gets Settled, decision::Expire and
// decision::NodeChanged.

struct Attempt {
  Work work;
  std::shared_ptr<const OpenJob> job;
};

/// The coordinator will hear no more from this handle.
struct Dismiss {};

}  // namespace proofmill::message

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::Errand)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::NodeJoined)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::NodeSaid)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::Attempt)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::Dismiss)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::Settled)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::decision::Expire)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::decision::NodeChanged)
