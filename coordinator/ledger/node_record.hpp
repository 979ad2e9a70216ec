#pragma once

#include "coordinator/dispatcher.hpp"
#include "coordinator/ledger/database.hpp"

namespace proofmill {

/// All that is known of an enrolled node. What a lost one last said of its work is left out.
struct NodeRecord {
  NodeId id{};
  std::string name;
  bool revoked = false;
  std::uint64_t partitions_done = 0;
  LiveView::Node live;

  // From its latest connection, if it has had one since the coordinator started.
  std::string address;
  NodeFacts facts;

  [[nodiscard]] bool is_lost() const { return live.standing.state == NodeState::lost; }
};

struct CircuitName {
  std::string name;
  std::optional<groth16::Share> share;  ///< For a slice of that circuit's key.
};

using CircuitNames = std::map<CircuitId, CircuitName>;

/// By name, and without their addresses and facts.
[[nodiscard]] std::vector<NodeRecord> read_nodes(Database& database, const LiveView& live);

[[nodiscard]] CircuitNames read_circuit_names(Database& database, const LiveView& live);

}  // namespace proofmill
