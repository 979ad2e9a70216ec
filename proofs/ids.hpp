#pragma once

// The names by which a coordinator and its nodes refer to things. A farm never uses one twice, even across
// restarts.

#include <compare>
#include <cstdint>

namespace proofmill {

enum class CircuitId : std::uint32_t {};
enum class NodeId : std::uint32_t {};
enum class JobId : std::uint64_t {};

/// One partition on one node.
enum class AttemptId : std::uint64_t {};

struct PartitionId {
  JobId job{};
  std::uint32_t index = 0;

  friend auto operator<=>(const PartitionId&, const PartitionId&) = default;
};

}  // namespace proofmill
