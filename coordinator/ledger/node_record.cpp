#include "coordinator/ledger/node_record.hpp"

namespace proofmill {

std::vector<NodeRecord> read_nodes(Database& database, const LiveView& live) {
  std::vector<NodeRecord> nodes;
  for (Rows rows = database.query("SELECT id, name, revoked, partitions_done FROM nodes ORDER BY name");
       rows.next();) {
    NodeRecord& node = nodes.emplace_back(rows.number<NodeId>(0), rows.text(1), rows.number<bool>(2),
                                          rows.number<std::uint64_t>(3));
    if (const auto found = live.nodes.find(node.id); found != live.nodes.end()) node.live = found->second;
    if (node.revoked || node.is_lost())
      node.live = {{NodeState::lost, node.revoked ? "it was revoked" : node.live.standing.reason}};
  }
  return nodes;
}

CircuitNames read_circuit_names(Database& database, const LiveView& live) {
  CircuitNames names;
  for (Rows rows = database.query("SELECT id, name FROM circuits WHERE name IS NOT NULL"); rows.next();)
    names.emplace(rows.number<CircuitId>(0), CircuitName{rows.text(1)});
  for (const auto& [id, slice] : live.slices) {
    if (const auto whole = names.find(slice.first); whole != names.end())
      names.emplace(id, CircuitName{whole->second.name, slice.second});
  }
  return names;
}

}  // namespace proofmill
