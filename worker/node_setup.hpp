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
  std::optional<std::uint64_t>
      memory_bytes;                  ///< The budget; without one, what the host and its cgroup allow.
  std::string prepared_folder;       ///< For keys in prepared form; none are kept if it is empty.
  std::uint64_t prepared_bytes = 0;  ///< The most that folder may hold.
  Seconds report_interval{1};
  std::function<void(const AttemptTrace&)> on_trace;  ///< Called, if set, as each attempt ends.
};

[[nodiscard]] NodeFacts describe_node(const NodeSetup& setup);

}  // namespace proofmill
