#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "proofs/ids.hpp"

namespace proofmill {

struct Turn {
  AttemptId attempt;
  NodeId node;
  PartitionId partition;
};

/// Decides which partition goes to which node. Jobs take turns, a partition at a time, so a long batch does
/// not block a single proof. Reads no clock and does no I/O.
class Turns {
 public:
  /// The node holds at most `slots` partitions at once.
  NodeId add_node(unsigned slots);

  void add_job(JobId job, std::uint32_t partitions);

  /// Fills the free slots, those of the node with the most first.
  [[nodiscard]] std::vector<Turn> dispatch();

  /// Frees the attempt's slot and returns its partition, or nothing if it is unknown or has ended already.
  std::optional<PartitionId> end_attempt(AttemptId attempt);

 private:
  struct WaitingJob {
    PartitionId next;
    std::uint32_t partitions;
  };

  std::vector<unsigned> free_slots_;
  std::deque<WaitingJob> waiting_;
  std::map<AttemptId, Turn> running_;
  std::uint64_t attempts_ = 0;
};

}  // namespace proofmill
