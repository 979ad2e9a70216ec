#include "coordinator/ledger/views.hpp"

#include <nlohmann/json.hpp>

namespace proofmill::view {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::uint32_t max_listed_jobs = 100'000;
constexpr std::uint32_t max_listed_failures = 1'000;

/// A name need not be UTF-8.
rpc::Text to_text(const Json& json) { return {json.dump(-1, ' ', false, Json::error_handler_t::replace)}; }

Json text_or_null(const Rows& row, int column) {
  return row.is_null(column) ? Json() : Json(row.text(column));
}
Json number_or_null(const Rows& row, int column) {
  return row.is_null(column) ? Json() : Json(row.number(column));
}

Json circuit_json(const Rows& row) {
  const CircuitSpec spec = rpc::circuit_from_bytes(row.bytes(0));
  const auto hash = [](const std::optional<BlobRef>& blob) {
    return blob ? Json(to_hex(blob->digest)) : Json();
  };
  const auto of_groth16 = [&](const auto& value) {
    return spec.system == System::gkr ? Json() : Json(value);
  };
  return {{"name", spec.name},
          {"system", name_of(spec.system)},
          {"builtin", spec.builtin.empty() ? Json() : Json(spec.builtin)},
          {"curve", of_groth16(curve_name(spec.shape.curve))},
          {"domain", of_groth16(spec.shape.domain())},
          {"wires", of_groth16(spec.shape.wires)},
          {"public_signals", of_groth16(spec.shape.public_signals)},
          {"key_bytes", spec.key_bytes},
          {"key_hash", hash(spec.key)},
          {"wasm_hash", hash(spec.program)},
          {"preloaded", row.number<bool>(2)},
          {"added_ms", row.number(1)}};
}

Json job_json(Database& database, JobId id, const LiveView& live) {
  Rows row = database.query(
      "SELECT name, circuit_name, priority, state, partitions, done, failed, submitted, deadline, ended, "
      "cause FROM jobs WHERE id = ?",
      id);
  if (!row.next()) return {};
  constexpr const char* states[] = {"queued", "done", "failed", "cancelled"};
  const bool is_open = row.number<JobState>(3) == JobState::open;
  const auto started = is_open ? live.running.find(id) : live.running.end();
  const bool is_running = is_open && (started != live.running.end() || row.number(5) > 0);
  return {{"id", row.text(0)},
          {"circuit", row.text(1)},
          {"priority", priority_names.at(row.number<std::size_t>(2))},
          {"state", is_running ? "running" : states[row.number(3)]},
          {"partitions", row.number(4)},
          {"done", row.number(5)},
          {"failed", row.number(6)},
          {"running", started == live.running.end() ? 0 : started->second},
          {"submitted_ms", row.number(7)},
          {"deadline_ms", number_or_null(row, 8)},
          {"ended_ms", number_or_null(row, 9)},
          {"cause", text_or_null(row, 10)}};
}

Json keys_json(const NodeReport& report, const std::map<CircuitId, std::string>& names) {
  constexpr const char* tiers[] = {"fetching", "loading", "disk", "host", "card"};
  Json keys = Json::array();
  for (const KeyState& key : report.keys) {
    const auto name = names.find(key.circuit);
    if (name != names.end())
      keys.push_back(
          {{"circuit", name->second}, {"tier", tiers[static_cast<int>(key.tier)]}, {"pinned", key.pinned}});
  }
  return keys;
}

/// `row` is the node's in the journal. What a lost node last said of its work no longer holds.
Json node_json(const Rows& row, const NodeBook::Visit& visit, LiveView::Node node,
               const std::map<CircuitId, std::string>& circuits) {
  const bool is_revoked = row.number<bool>(2);
  const bool is_lost = is_revoked || node.standing.state == NodeState::lost;
  if (is_lost) node = {{NodeState::lost, is_revoked ? "it was revoked" : node.standing.reason}};
  Json devices = Json::array();
  for (const DeviceFacts& device : visit.facts.devices)
    devices.push_back({{"name", device.name}, {"memory_bytes", device.memory_bytes}});
  Json counters = Json::object();
  for (const auto& [name, value] : node.report.counters) counters[name] = value;
  return {{"name", row.text(1)},
          {"state", node_state_name(node.standing.state)},
          {"reason", node.standing.reason},
          {"revoked", is_revoked},
          {"partitions_done", row.number(3)},
          {"partitions_held", node.standing.attempts},
          {"rate", node.forecast.rate},
          {"queue", node.forecast.queue},
          {"queue_target", node.forecast.queue_target},
          {"limit", is_lost ? Json() : Json(limit_names.at(static_cast<std::size_t>(node.forecast.limit)))},
          {"address", visit.peer.address},
          {"devices", devices},
          {"cores", visit.facts.cores},
          {"memory_bytes", visit.facts.memory_bytes},
          {"memory_used_bytes", node.report.memory_used_bytes},
          {"circuits", visit.facts.circuits},
          {"keys", keys_json(node.report, circuits)},
          {"counters", counters}};
}

template <class Value>
Value find_or_default(const std::map<NodeId, Value>& values, NodeId node) {
  const auto found = values.find(node);
  return found == values.end() ? Value{} : found->second;
}

}  // namespace

std::string_view node_state_name(NodeState state) {
  constexpr std::string_view names[] = {"ready", "draining", "quarantined", "lost"};
  return names[static_cast<std::size_t>(state)];
}

rpc::Text texts(std::initializer_list<std::pair<const char*, std::string>> fields) {
  Json json = Json::object();
  for (const auto& [key, value] : fields) json[key] = value;
  return to_text(json);
}

rpc::Text circuit(Database& database, CircuitId id) {
  Rows row = database.query("SELECT spec, added, preloaded FROM circuits WHERE id = ?", id);
  return to_text(row.next() ? circuit_json(row) : Json());
}

rpc::Text circuits(Database& database) {
  Json list = Json::array();
  for (Rows rows =
           database.query("SELECT spec, added, preloaded FROM circuits WHERE name IS NOT NULL ORDER BY name");
       rows.next();)
    list.push_back(circuit_json(rows));
  return to_text({{"circuits", list}});
}

rpc::Text job(Database& database, JobId id, const LiveView& live) {
  Json json = job_json(database, id, live);
  Json& failures = json["failures"] = Json::array();
  for (Rows rows = database.query("SELECT place, input, error FROM results WHERE job = ? AND error IS NOT "
                                  "NULL ORDER BY partition LIMIT ?",
                                  id, max_listed_failures);
       rows.next();)
    failures.push_back({{"index", rows.number(0)}, {"input", rows.text(1)}, {"cause", rows.text(2)}});
  return to_text(json);
}

rpc::Text jobs(Database& database, std::uint32_t count, const LiveView& live) {
  count = std::min(count, max_listed_jobs);
  Json list = Json::array();
  for (Rows rows = database.query("SELECT id FROM jobs WHERE ended IS NULL ORDER BY id DESC LIMIT ?", count);
       rows.next();)
    list.push_back(job_json(database, rows.number<JobId>(0), live));
  for (Rows rows = database.query("SELECT id FROM jobs WHERE ended IS NOT NULL ORDER BY ended DESC LIMIT ?",
                                  count - list.size());
       rows.next();)
    list.push_back(job_json(database, rows.number<JobId>(0), live));
  Rows total = database.query("SELECT count(*) FROM jobs");
  return to_text({{"jobs", list}, {"total", total.next() ? total.number(0) : 0}});
}

rpc::Text status(Database& database, const std::map<NodeId, NodeBook::Visit>& visits, const LiveView& live) {
  std::map<CircuitId, std::string> names;
  for (Rows rows = database.query("SELECT id, name FROM circuits WHERE name IS NOT NULL"); rows.next();)
    names.emplace(rows.number<CircuitId>(0), rows.text(1));
  Json nodes = Json::array();
  for (Rows rows = database.query("SELECT id, name, revoked, partitions_done FROM nodes ORDER BY name");
       rows.next();) {
    const auto id = rows.number<NodeId>(0);
    nodes.push_back(node_json(rows, find_or_default(visits, id), find_or_default(live.nodes, id), names));
  }
  std::int64_t running = 0;
  for (const auto& [job, count] : live.running) running += count;
  Rows open =
      database.query("SELECT count(*), sum(partitions - done - failed) FROM jobs WHERE ended IS NULL");
  [[maybe_unused]] const bool has_row = open.next();
  return to_text({{"release", rpc::own_versions().release},
                  {"jobs_open", open.number(0)},
                  {"partitions_queued", std::max<std::int64_t>(0, open.number(1) - running)},
                  {"partitions_running", running},
                  {"nodes", nodes}});
}

}  // namespace proofmill::view
