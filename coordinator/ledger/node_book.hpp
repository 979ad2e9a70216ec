#pragma once

#include <map>
#include <mutex>

#include "coordinator/ledger/context.hpp"
#include "protocol/rpc/server.hpp"

namespace proofmill {

/// Which workers' certificates are honoured. Safe to use from any thread.
class Roster {
 public:
  enum class Standing : std::uint8_t { forgotten, enrolled, revoked };

  void set(NodeId node, Standing standing);

  /// Throws `bad_input` for a node that was forgotten, which may enrol again, and `rejected` for a revoked
  /// one.
  void require_enrolled(NodeId node) const;

  /// Counts a joined connection. Throws while another process has one under this node's certificate.
  void arrive(NodeId node, std::uint64_t process);
  void depart(NodeId node);

 private:
  mutable std::mutex mutex_;
  std::map<NodeId, Standing> standings_;
  std::multimap<NodeId, std::uint64_t> present_;
};

/// The enrolled nodes, and the join token.
class NodeBook {
 public:
  struct Visit {
    rpc::Peer peer;
    NodeFacts facts;
  };

  /// Where a coordinator's state keeps its join token.
  [[nodiscard]] static std::string token_path(const std::string& state_folder) {
    return state_folder + "/join_token";
  }

  NodeBook(LedgerContext& context, Roster& roster);

  void enrol(const rpc::Enrol& request, const rpc::Reply& reply);

  /// For a worker or a client. It stores nothing, and a refusal is its reply.
  void renew(Identity peer, const rpc::Renew& request, const rpc::Reply& reply) const;

  void set_draining(const std::string& name, bool draining, const rpc::Reply& reply);
  void revoke(const std::string& name, const rpc::Reply& reply);
  void forget(const std::string& name, const rpc::Reply& reply);

  void joined(NodeId node, Visit visit);
  void changed(const decision::NodeChanged& change);

  /// Each node's latest connection since this coordinator started, open or not.
  [[nodiscard]] const std::map<NodeId, Visit>& visits() const { return visits_; }

  [[nodiscard]] std::string name_of(NodeId node) const;

 private:
  [[nodiscard]] NodeId find(const std::string& name) const;
  void shut_out(NodeId node, Roster::Standing standing);

  LedgerContext& context_;
  Roster& roster_;
  std::string token_;
  std::map<NodeId, Visit> visits_;
};

}  // namespace proofmill
