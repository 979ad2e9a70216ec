#pragma once

#include <functional>
#include <map>
#include <set>

#include "coordinator/audit.hpp"
#include "coordinator/settled.hpp"
#include "protocol/key_changes.hpp"

namespace proofmill {

/// What is under way, for `status` and `jobs`.
struct LiveView {
  struct Node {
    NodeStanding standing;
    Forecast forecast;
    NodeReport report;
  };

  std::map<NodeId, Node> nodes;
  std::map<JobId, std::uint32_t> running;

  /// The circuit and the share of each slice of a key.
  std::map<CircuitId, std::pair<CircuitId, groth16::Share>> slices;
};

struct NodeTrace {
  NodeId node{};
  AttemptTrace trace;
};

namespace sharding {
class Sharder;
}

class Dispatcher;

/// Something for the dispatcher to do, on its own actor.
using DispatcherErrand = std::function<void(Dispatcher&, TimePoint now)>;

/// Carries open jobs to their results: it feeds the scheduler, holds each proof back until it is verified,
/// and sets known-answer tests. Reads no clock and does no I/O.
class Dispatcher {
 public:
  /// Where its decisions go.
  class Outlet {
   public:
    virtual ~Outlet() = default;
    virtual void assign(NodeId node, Work work, std::shared_ptr<const OpenJob> job) = 0;
    virtual void withdraw(const decision::Withdraw& withdrawal) = 0;

    virtual void evict(NodeId node, CircuitId circuit) = 0;

    /// Run this on a verifier's thread, and then the errand that it returns. Critical checks have threads
    /// that no other may take.
    virtual void verify(std::function<DispatcherErrand()> check, bool is_critical) = 0;
    virtual void settled(Settled settled) = 0;
    virtual void expired(JobId job) = 0;
    virtual void node_changed(const decision::NodeChanged& change) = 0;
    virtual void removed(NodeId node) = 0;
    virtual void removed(CircuitId circuit) = 0;
  };

  struct Options {
    SchedulerLimits limits;
    std::uint64_t first_attempt = 0;
    unsigned verifiers = 1;  ///< How many batches may be out at once, and as many more of critical jobs.

    /// A job that no node has seen, with this many partitions. Its id must be JobId{0}, which no other has.
    std::function<std::shared_ptr<const OpenJob>(std::uint32_t partitions)> make_test;
  };

  Dispatcher(Options options, Outlet& outlet);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  ~Dispatcher();

  void add_circuit(CircuitId circuit, CircuitCost cost) { scheduler_.add_circuit(circuit, std::move(cost)); }
  void remove_circuit(CircuitId circuit);

  /// Has the nodes let go of the slices of its key, once no proof needs them.
  void drop_slices(CircuitId circuit);

  /// `settled` lists, in order, the partitions that have ended already.
  void open_job(std::shared_ptr<const OpenJob> job, std::span<const std::uint32_t> settled, TimePoint now);
  void cancel_job(JobId job, TimePoint now);

  void node_joined(NodeId node, const NodeFacts& facts, std::span<const HeldAttempt> held, TimePoint now);
  void node_reported(NodeId node, const NodeReport& report, TimePoint now);
  void node_forecast(NodeId node, const Forecast& forecast, TimePoint now);

  /// The node is stopping, so it drains until it joins again.
  void node_leaving(NodeId node, TimePoint now);
  void node_left(NodeId node, TimePoint now);

  /// The operator's choice.
  void set_draining(NodeId node, bool draining, TimePoint now);
  void quarantine(NodeId node, std::string reason, TimePoint now) {
    scheduler_.quarantine(node, std::move(reason), now);
  }
  void remove_node(NodeId node, TimePoint now);

  void attempt_ended(NodeId node, AttemptResult result, const Digest& input, TimePoint now);

  /// Acts on what has happened. Call it after events, and once a second.
  void step(TimePoint now);

  [[nodiscard]] LiveView view() const;

  /// Those of the latest attempts, oldest first.
  [[nodiscard]] const std::deque<NodeTrace>& traces() const { return traces_; }

 private:
  struct Entry {
    std::shared_ptr<const OpenJob> job;
    std::uint32_t left = 0;
  };

  /// One attempt for each of a node's devices.
  struct Test {
    std::shared_ptr<const OpenJob> job;
    std::map<AttemptId, std::uint32_t> unanswered;
    std::uint32_t unverified = 0;
    TimePoint deadline;
  };

  struct Node {
    std::uint32_t devices = 1;
    bool drained = false;
    bool leaving = false;
    Forecast forecast;
    NodeReport report;  ///< Without its keys.
    ReportedKeys keys;
  };

  /// Proofs on their way to the verifiers.
  struct AuditQueue {
    std::deque<Audit> waiting;
    unsigned batches_out = 0;
  };

  void act(const decision::Assign& assign, TimePoint now);
  void act(const decision::Withdraw& withdraw, TimePoint now);
  void act(const decision::Fail& fail, TimePoint now);
  void act(const decision::Expire& expire, TimePoint now);
  void act(const decision::Test& test, TimePoint now);
  void act(const decision::NodeChanged& change, TimePoint now);

  [[nodiscard]] AuditQueue& queue_of(const Audit& audit);
  void queue_audit(Audit audit);
  void send_batches(AuditQueue& queue, unsigned most);
  void audited(std::vector<Audit> batch, TimePoint now);
  void pass_on_sharded();
  void settle(Settled settled);
  void test_answered(NodeId node, AttemptResult result, TimePoint now);
  void test_audited(const Audit& audit, TimePoint now);
  void end_test(NodeId node, bool passed, TimePoint now);

  Options options_;
  Outlet& outlet_;
  Scheduler scheduler_;
  std::unique_ptr<sharding::Sharder> sharder_;
  std::map<JobId, Entry> jobs_;
  std::set<JobId> started_;
  std::map<NodeId, Node> nodes_;
  std::map<NodeId, Test> tests_;
  std::uint64_t test_attempts_ = 0;
  AuditQueue audits_, critical_audits_;
  std::deque<std::pair<TimePoint, Audit>>
      postponed_;  ///< Each could not be checked, and is tried again then.
  std::deque<NodeTrace> traces_;
};

}  // namespace proofmill
