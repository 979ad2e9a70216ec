#pragma once

#include "coordinator/ledger/job_book.hpp"
#include "coordinator/ledger/news_desk.hpp"
#include "coordinator/ledger/token_book.hpp"
#include "coordinator/metrics/monitor.hpp"

namespace proofmill {

/// All that a coordinator must remember: its nodes, circuits and jobs. It blocks on the disk, and so runs on
/// a thread of its own, beside the dispatcher.
class Ledger {
 public:
  /// Reads the journal, and tells the dispatcher of all that was under way. `bring_back` is SideWork's.
  Ledger(LedgerOptions options, BlobStore& blobs, Roster& roster, Monitor& monitor,
         std::function<void(DispatcherErrand)> tell, std::function<void(SideWork::Sequel)> bring_back);

  /// Any request of a client's or a guest's on the control port. `live` serves those that `needs_live_view`
  /// names.
  void handle(rpc::Request request, const rpc::Reply& reply, const LiveView& live = {});
  [[nodiscard]] static bool needs_live_view(const rpc::Request& request);

  [[nodiscard]] rpc::Text timeline(const std::deque<NodeTrace>& traces) const;

  void renew(Identity peer, const rpc::Renew& request, const rpc::Reply& reply) const {
    nodes_.renew(peer, request, reply);
  }
  void node_joined(NodeId node, const rpc::Peer& peer, const rpc::Join& request);
  void node_changed(const decision::NodeChanged& change) { nodes_.changed(change); }
  void settled(Settled settled);
  void expired(JobId job) { jobs_.pass_deadline(job); }

  /// Whether `flush` has work to do. After a failure, it has none until the next tick or request.
  [[nodiscard]] bool wants_flush() const { return journal_.waiting() > 0 && !stuck_; }
  void flush();

  /// Call it about once a second.
  void tick();

 private:
  void obey(const rpc::Order& order, const rpc::Reply& reply, const LiveView& live);
  [[nodiscard]] std::optional<Error> fault() const;
  [[nodiscard]] std::optional<std::string> public_fault() const;
  void require_whole_state();
  void shorten_log();

  LedgerOptions options_;
  Monitor& monitor_;
  Journal journal_;
  SideWork side_work_;
  LedgerContext context_;
  NodeBook nodes_;
  CircuitBook circuits_;
  JobBook jobs_;
  NewsDesk news_;
  TokenBook tokens_;
  std::optional<Error> missing_blobs_;
  TimePoint next_shortening_;
  bool stuck_ = false;
};

}  // namespace proofmill
