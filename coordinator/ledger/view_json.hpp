#pragma once

// The parts of views.hpp's answers, for the HTTP API to build its own from.

#include <nlohmann/json.hpp>

#include "coordinator/ledger/node_record.hpp"

namespace proofmill::view {

using Json = nlohmann::ordered_json;

/// Null if there is no such job.
[[nodiscard]] Json job_json(Database& database, JobId id, const LiveView& live);

[[nodiscard]] Json node_json(const NodeRecord& node, const CircuitNames& circuits);

[[nodiscard]] Json text_or_null(const Rows& row, int column);

}  // namespace proofmill::view
