#pragma once

// The names by which a coordinator and its nodes refer to things.

#include <cstdint>

namespace proofmill {

enum class CircuitId : std::uint32_t {};
enum class NodeId : std::uint32_t {};
enum class JobId : std::uint64_t {};

/// One partition on one node.
enum class AttemptId : std::uint64_t {};

}  // namespace proofmill
