#include "coordinator/ledger/views.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "coordinator/ledger/stored_results.hpp"
#include "coordinator/ledger/token_book.hpp"
#include "coordinator/ledger/view_json.hpp"

namespace proofmill::view {
namespace {

constexpr std::uint32_t max_listed_jobs = 100'000;
constexpr std::uint32_t max_listed_failures = 1'000;
constexpr std::size_t max_stage_bytes = 64;

/// A name need not be UTF-8.
rpc::Text to_text(const Json& json) { return {json.dump(-1, ' ', false, Json::error_handler_t::replace)}; }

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
          {"forgeable", spec.forgeable},
          {"preloaded", row.number<bool>(2)},
          {"added_ms", row.number(1)}};
}

Json keys_json(const NodeReport& report, const CircuitNames& names) {
  constexpr const char* tiers[] = {"fetching", "loading", "disk", "host", "card"};
  Json keys = Json::array();
  for (const KeyState& key : report.keys) {
    const auto found = names.find(key.circuit);
    if (found == names.end()) continue;
    const auto& [name, share] = found->second;
    constexpr double whole = groth16::Share::whole;
    keys.push_back(
        {{"circuit", name},
         {"share", share ? Json{share->begin / whole, share->end / whole} : Json()},
         {"tier", tiers[static_cast<int>(key.tier)]},
         {"pinned", key.pinned},
         {"stage", key.stage.empty() ? Json() : Json(printable(key.stage.substr(0, max_stage_bytes)))},
         {"stage_percent", std::min<unsigned>(key.stage_percent, 100)}});
  }
  return keys;
}

}  // namespace

Json text_or_null(const Rows& row, int column) {
  return row.is_null(column) ? Json() : Json(row.text(column));
}

Json job_json(Database& database, JobId id, const LiveView& live) {
  Rows row = database.query(
      "SELECT name, circuit_name, priority, state, partitions, done, failed, submitted, deadline, ended, "
      "cause, system, nullif(owner, ''), nullif(lower(hex(key_hash)), '') FROM jobs WHERE id = ?",
      id);
  if (!row.next()) return {};
  constexpr const char* states[] = {"queued", "done", "failed", "cancelled"};
  const bool is_open = row.number<JobState>(3) == JobState::open;
  const auto started = is_open ? live.running.find(id) : live.running.end();
  const bool is_running = is_open && (started != live.running.end() || row.number(5) > 0);
  return {{"id", row.text(0)},
          {"circuit", row.text(1)},
          {"key_hash", text_or_null(row, 13)},
          {"request_hash", request_hash_of(database, id)},
          {"system", name_of(row.number<System>(11))},
          {"owner", text_or_null(row, 12)},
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

Json node_json(const NodeRecord& node, const CircuitNames& circuits) {
  const auto& [standing, forecast, report] = node.live;
  Json devices = Json::array();
  for (const DeviceFacts& device : node.facts.devices)
    devices.push_back({{"name", device.name}, {"memory_bytes", device.memory_bytes}});
  Json counters = Json::object();
  for (const auto& [name, value] : report.counters) counters[name] = value;
  return {{"name", node.name},
          {"state", node_state_name(standing.state)},
          {"reason", standing.reason},
          {"revoked", node.revoked},
          {"partitions_done", node.partitions_done},
          {"partitions_held", standing.attempts},
          {"rate", forecast.rate},
          {"queue", forecast.queue},
          {"queue_target", forecast.queue_target},
          {"limit", node.is_lost() ? Json() : Json(limit_names.at(static_cast<std::size_t>(forecast.limit)))},
          {"address", node.address},
          {"devices", devices},
          {"cores", node.facts.cores},
          {"memory_bytes", node.facts.memory_bytes},
          {"memory_used_bytes", report.memory_used_bytes},
          {"circuits", node.facts.circuits},
          {"keys", keys_json(report, circuits)},
          {"counters", counters}};
}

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

rpc::Text added_circuit(Database& database, CircuitId id, const CircuitSpec* replaced) {
  Rows row = database.query("SELECT spec, added, preloaded FROM circuits WHERE id = ?", id);
  if (!row.next()) return to_text({});
  Json json = circuit_json(row);
  const Json earlier = replaced != nullptr && replaced->key ? Json(to_hex(replaced->key->digest)) : Json();
  const bool has_same_key = earlier == json["key_hash"];
  json["replaced"] = replaced != nullptr;
  json["replaced_key_hash"] = has_same_key ? Json() : earlier;
  return to_text(json);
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
  for (Rows rows = database.query(
           "SELECT id FROM jobs WHERE ended_uptime IS NOT NULL ORDER BY ended_uptime DESC LIMIT ?",
           count - list.size());
       rows.next();)
    list.push_back(job_json(database, rows.number<JobId>(0), live));
  Rows total = database.query("SELECT count(*) FROM jobs");
  return to_text({{"jobs", list}, {"total", total.next() ? total.number(0) : 0}});
}

rpc::Text tokens(Database& database) {
  Json list = Json::array();
  for (Rows rows = database.query("SELECT name, role, created FROM tokens ORDER BY name"); rows.next();) {
    list.push_back({{"name", rows.text(0)},
                    {"role", token_role_names.at(rows.number<std::size_t>(1))},
                    {"created_ms", rows.number(2)}});
  }
  return to_text({{"tokens", list}});
}

rpc::Text status(Database& database, const std::map<NodeId, NodeBook::Visit>& visits, const LiveView& live,
                 const std::optional<Error>& fault) {
  const CircuitNames names = read_circuit_names(database, live);
  Json nodes = Json::array();
  for (NodeRecord& node : read_nodes(database, live)) {
    if (const auto visit = visits.find(node.id); visit != visits.end()) {
      node.address = visit->second.peer.address;
      node.facts = visit->second.facts;
    }
    nodes.push_back(node_json(node, names));
  }
  std::int64_t running = 0;
  for (const auto& [job, count] : live.running) running += count;
  Rows open =
      database.query("SELECT count(*), sum(partitions - done - failed) FROM jobs WHERE ended IS NULL");
  [[maybe_unused]] const bool has_row = open.next();
  return to_text({{"release", rpc::own_versions().release},
                  {"fault", fault ? Json(fmt::format("{}; {}", fault->what(), fault->hint())) : Json()},
                  {"jobs_open", open.number(0)},
                  {"partitions_queued", std::max<std::int64_t>(0, open.number(1) - running)},
                  {"partitions_running", running},
                  {"nodes", nodes}});
}

}  // namespace proofmill::view
