#include "coordinator/ledger/node_book.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "coordinator/ledger/views.hpp"

namespace proofmill {
namespace {

constexpr std::int64_t max_nodes = 10'000;

/// Hashes are compared, so the time taken says nothing of the token.
bool same_secret(std::string_view a, std::string_view b) {
  return sha256(std::as_bytes(std::span(a))) == sha256(std::as_bytes(std::span(b)));
}

}  // namespace

void Roster::set(NodeId node, Standing standing) {
  const std::scoped_lock lock(mutex_);
  if (standing == Standing::forgotten) {
    standings_.erase(node);
  } else {
    standings_[node] = standing;
  }
}

void Roster::require_enrolled(NodeId node) const {
  const std::scoped_lock lock(mutex_);
  const auto found = standings_.find(node);
  if (found == standings_.end())
    throw bad_input("the coordinator has forgotten this node", "start it again to enrol it anew");
  if (found->second == Standing::revoked) {
    throw Error(ErrorKind::rejected, "this node has been revoked",
                "to let it back, run `proofmill node forget` and give it the new worker.toml");
  }
}

void Roster::arrive(NodeId node, std::uint64_t process) {
  const std::scoped_lock lock(mutex_);
  if (const auto other = present_.find(node); other != present_.end() && other->second != process)
    throw environment_error(
        "another process is joined with this node's certificate, as from a copy of its data folder");
  present_.emplace(node, process);
}

void Roster::depart(NodeId node) {
  const std::scoped_lock lock(mutex_);
  present_.erase(present_.find(node));
}

NodeBook::NodeBook(LedgerContext& context, Roster& roster)
    : context_(context), roster_(roster), token_(read_text_file(token_path(context.options.state_folder))) {
  token_.erase(token_.find_last_not_of(" \r\n") + 1);
  if (token_.size() < 16) throw bad_input(token_path(context.options.state_folder) + " holds no join token");
  for (Rows rows = context_.database.query("SELECT id, revoked, draining, quarantine FROM nodes");
       rows.next();) {
    const auto node = rows.number<NodeId>(0);
    roster_.set(node, rows.number<bool>(1) ? Roster::Standing::revoked : Roster::Standing::enrolled);
    if (rows.number<bool>(1)) continue;
    context_.tell([node, draining = rows.number<bool>(2), reason = rows.text(3)](Dispatcher& dispatcher,
                                                                                 TimePoint now) {
      dispatcher.set_draining(node, draining, now);
      if (!reason.empty()) dispatcher.quarantine(node, reason, now);
    });
  }
}

NodeId NodeBook::find(const std::string& name) const {
  Rows rows = context_.database.query("SELECT id FROM nodes WHERE name = ?", name);
  if (!rows.next()) throw bad_input("no node is named " + excerpt(name), "`proofmill status` lists them");
  return rows.number<NodeId>(0);
}

std::string NodeBook::name_of(NodeId node) const {
  Rows rows = context_.database.query("SELECT name FROM nodes WHERE id = ?", node);
  return rows.next() ? rows.text(0) : "a forgotten node";
}

void NodeBook::enrol(const rpc::Enrol& request, const rpc::Reply& reply) {
  context_.journal.request(reply, [this, request, reply]() -> Journal::Then {
    if (!same_secret(request.token, token_)) {
      throw Error(ErrorKind::rejected, "the join token is wrong",
                  "`node revoke` replaces it; copy the coordinator's worker.toml again");
    }
    check_name("node", request.name);
    Database& database = context_.database;
    std::optional<NodeId>
        earlier;  // One that lost the answer, or whose certificate expired, has the same key.
    if (Rows rows = database.query("SELECT id, public_key = ? AND NOT revoked FROM nodes WHERE name = ?",
                                   request.public_key, request.name);
        rows.next()) {
      if (!rows.number<bool>(1)) {
        throw bad_input(fmt::format("a node named {} is enrolled already", excerpt(request.name)),
                        "give this one another --name, or free the name with `proofmill node forget`");
      }
      earlier = rows.number<NodeId>(0);
    }
    if (Rows rows = database.query("SELECT count(*) FROM nodes");
        !earlier && rows.next() && rows.number(0) >= max_nodes)
      throw environment_error(
          fmt::format("the farm has {} nodes, which is the limit", format_count(max_nodes)), "forget some");

    // Certifying can refuse the key, so it comes before the write.
    const NodeId node =
        earlier ? *earlier : NodeId{context_.journal.draw_id("SELECT 1 FROM nodes WHERE id = ?")};
    const std::string certificate = context_.options.authority.certify(
        request.public_key, {Role::worker, static_cast<std::uint32_t>(node)});
    if (!earlier)
      database.run("INSERT INTO nodes (id, name, public_key) VALUES (?, ?, ?)", node, request.name,
                   request.public_key);
    return [this, node, certificate, reply, name = request.name] {
      roster_.set(node, Roster::Standing::enrolled);
      log_at(LogLevel::info, {.node = name}, "node {} enrolled", name);
      reply(rpc::Text{certificate});
    };
  });
}

void NodeBook::renew(Identity peer, const rpc::Renew& request, const rpc::Reply& reply) const {
  try {
    std::string name;
    if (peer.role == Role::worker) {
      roster_.require_enrolled(NodeId{peer.id});
      Rows rows = context_.database.query("SELECT name FROM nodes WHERE id = ? AND public_key = ?", peer.id,
                                          request.public_key);
      if (!rows.next())
        throw bad_input("a node's certificate is renewed only for the key that it enrolled with");
      name = rows.text(0);
    }
    reply(rpc::Text{context_.options.authority.certify(request.public_key, peer)});
    log_at(LogLevel::debug, {.node = name}, "renewed the certificate of {}", peer.common_name());
  } catch (const Error& error) {
    reply(error);
  }
}

void NodeBook::set_draining(const std::string& name, bool draining, const rpc::Reply& reply) {
  context_.journal.request(reply, [=, this]() -> Journal::Then {
    const NodeId node = find(name);
    if (context_.database.run("UPDATE nodes SET draining = ? WHERE id = ? AND NOT revoked", draining, node) ==
        0)
      throw bad_input(excerpt(name) + " has been revoked", "`proofmill node forget` frees its name");
    return [=, this] {
      context_.tell(
          [=](Dispatcher& dispatcher, TimePoint now) { dispatcher.set_draining(node, draining, now); });
      reply(view::texts({{"node", name}}));
    };
  });
}

void NodeBook::shut_out(NodeId node, Roster::Standing standing) {
  roster_.set(node, standing);
  if (const auto visit = visits_.extract(node)) visit.mapped().peer.close();
  context_.tell([node](Dispatcher& dispatcher, TimePoint now) { dispatcher.remove_node(node, now); });
}

void NodeBook::revoke(const std::string& name, const rpc::Reply& reply) {
  const NodeId node = find(name);
  shut_out(node, Roster::Standing::revoked);
  log_at(LogLevel::warning, {.node = name}, "node {} is revoked", name);
  const auto answer = [reply](rpc::Result result) {
    if (const auto* error = std::get_if<Error>(&result))
      result = environment_error(
          error->what(), "it is shut out until the coordinator restarts; mend the disk, and revoke it again");
    reply(std::move(result));
  };
  // The token goes before the journal: a crash in between must not leave a revoked host able to enrol.
  const std::string token = token_ = random_hex(24);
  try {
    write_secret_file(token_path(context_.options.state_folder), token + "\n");
  } catch (const Error& error) {
    answer(error);
    return;
  }
  if (context_.options.on_new_token) context_.options.on_new_token(token);
  context_.journal.request(answer, [=, this]() -> Journal::Then {
    context_.database.run("UPDATE nodes SET revoked = 1 WHERE id = ?", node);
    return [=] { reply(view::texts({{"node", name}, {"join_token", token}})); };
  });
}

void NodeBook::forget(const std::string& name, const rpc::Reply& reply) {
  context_.journal.request(reply, [=, this]() -> Journal::Then {
    const NodeId node = find(name);
    context_.database.run("DELETE FROM nodes WHERE id = ?", node);
    return [=, this] {
      shut_out(node, Roster::Standing::forgotten);
      log_at(LogLevel::info, {.node = name}, "node {} is forgotten", name);
      reply(view::texts({{"node", name}}));
    };
  });
}

void NodeBook::joined(NodeId node, Visit visit) {
  const std::string name = name_of(node);
  log_at(LogLevel::info, {.node = name}, "node {} joined from {} with {}, {} and {}", name,
         visit.peer.address, format_count(visit.facts.devices.size(), "device"),
         format_count(visit.facts.cores, "core"), format_bytes(visit.facts.memory_bytes));
  visits_.insert_or_assign(node, std::move(visit));
}

void NodeBook::changed(const decision::NodeChanged& change) {
  const bool is_quarantined = change.state == NodeState::quarantined;
  const std::string name = name_of(change.node);
  log_at(is_quarantined || change.state == NodeState::lost ? LogLevel::warning : LogLevel::info,
         {.node = name}, "node {} is {}{}{}", name, view::node_state_name(change.state),
         change.reason.empty() ? "" : ": ", change.reason);
  if (change.state == NodeState::lost) return;
  context_.journal.record(
      [this, node = change.node, reason = is_quarantined ? std::optional(change.reason) : std::nullopt] {
        context_.database.run("UPDATE nodes SET quarantine = ?1 WHERE id = ?2 AND quarantine IS NOT ?1",
                              reason, node);
        return nullptr;
      });
}

}  // namespace proofmill
