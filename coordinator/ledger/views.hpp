#pragma once

// The farm's state as the JSON that clients get. docs/commands.md lists its fields, which are a contract.

#include <initializer_list>
#include <map>

#include "coordinator/ledger/node_book.hpp"

namespace proofmill::view {

[[nodiscard]] std::string_view node_state_name(NodeState state);

/// An object of texts.
[[nodiscard]] rpc::Text texts(std::initializer_list<std::pair<const char*, std::string>> fields);

[[nodiscard]] rpc::Text circuit(Database& database, CircuitId id);

/// With what it took the place of, which may be null.
[[nodiscard]] rpc::Text added_circuit(Database& database, CircuitId id, const CircuitSpec* replaced);
[[nodiscard]] rpc::Text circuits(Database& database);

/// With its first failures.
[[nodiscard]] rpc::Text job(Database& database, JobId id, const LiveView& live = {});

/// The newest, with those that are open first.
[[nodiscard]] rpc::Text jobs(Database& database, std::uint32_t count, const LiveView& live);

/// Without their secrets, which are not kept.
[[nodiscard]] rpc::Text tokens(Database& database);

/// `fault` is why the coordinator can take no job.
[[nodiscard]] rpc::Text status(Database& database, const std::map<NodeId, NodeBook::Visit>& visits,
                               const LiveView& live, const std::optional<Error>& fault);

}  // namespace proofmill::view
