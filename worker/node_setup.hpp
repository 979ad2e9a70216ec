#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "proofs/engine.hpp"
#include "protocol/report.hpp"
#include "protocol/trace.hpp"

namespace proofmill {

/// All that a node is started with.
struct NodeSetup {
  std::vector<std::shared_ptr<Engine>> engines;
  std::optional<std::uint64_t> memory_bytes;  ///< The budget, for the whole process.
  std::string prepared_folder;                ///< For keys in prepared form; none are kept if it is empty.
  std::uint64_t prepared_bytes = 0;           ///< The most that folder may hold.
  Seconds report_interval{1};
  std::function<void(const AttemptTrace&)> on_trace;  ///< Called, if set, as each attempt ends.

  /// The part of the budget that is not for keys, pool and synthesis. Without it, what the process holds as
  /// the node starts, and a little for its threads.
  std::optional<std::uint64_t> process_bytes;

  bool pinning = true;  ///< Off only to measure what it is worth.
};

/// `memory_bytes`, or else seven eighths of what the host and the cgroups allow.
[[nodiscard]] std::uint64_t memory_budget(const NodeSetup& setup);

[[nodiscard]] NodeFacts describe_node(const NodeSetup& setup);

}  // namespace proofmill
