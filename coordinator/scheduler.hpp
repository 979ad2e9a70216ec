#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "coordinator/forecast.hpp"
#include "protocol/report.hpp"
#include "protocol/work.hpp"

namespace proofmill {

struct SchedulerLimits {
  Seconds lease{8};     ///< A node that is silent for this long is lost.
  Seconds stall{300};   ///< The least time for which a node with work may make no progress.
  Seconds ageing{600};  ///< A job that has waited for this long rises by one priority, up to high.

  /// Without it, an attempt that is invalid, refused or failed is final at once, and no node is tested,
  /// lost to its lease or timed out: there is no other to turn to.
  bool second_opinion = true;
};

struct CircuitCost {
  std::string name;  ///< For nodes that take only some circuits.
  std::uint64_t key_bytes = 0;
  std::uint64_t domain = 0;  ///< A first guess at its work, until a node has measured it.

  /// The node that gets all its new work, for as long as that node can take it. Reruns go anywhere.
  std::optional<NodeId> host;
};

/// What a ready node would make of a circuit.
struct Prospect {
  NodeId node{};
  std::vector<DeviceFacts> devices;
  Seconds busy{};   ///< Until it has done the work that it holds.
  Seconds proof{};  ///< One partition, on one device.
  bool too_large = false;
};

struct JobSpec {
  JobId id{};
  CircuitId circuit{};
  Priority priority = Priority::normal;
  std::uint32_t partitions = 0;
  std::optional<TimePoint> deadline;
};

/// An attempt that a node has when it joins, running or with a result that it has yet to deliver.
struct HeldAttempt {
  AttemptId attempt{};
  PartitionId partition;
};

enum class NodeState : std::uint8_t { ready, draining, quarantined, lost };

namespace decision {

/// Send the node this work.
struct Assign {
  NodeId node{};
  AttemptId attempt{};
  PartitionId partition;
  Priority priority{};
};

/// Ask the node for an attempt back. It answers with a result, as for any attempt.
struct Withdraw {
  NodeId node{};
  AttemptId attempt{};
  bool only_waiting = false;
};

/// The partition's final result is this failure.
struct Fail {
  PartitionId partition;
  Error cause;
};

/// The job's deadline has passed. It is dropped as if it were cancelled.
struct Expire {
  JobId job{};
};

/// Give the node a known-answer test, and call `test_judged` unless it is lost first.
struct Test {
  NodeId node{};
};

/// The node's state has changed. If it is lost, close its connection: it must join again.
struct NodeChanged {
  NodeId node{};
  NodeState state{};
  std::string reason;
};

}  // namespace decision

using Decision = std::variant<decision::Assign, decision::Withdraw, decision::Fail, decision::Expire,
                              decision::Test, decision::NodeChanged>;

/// What `status` shows of a node.
struct NodeStanding {
  NodeState state = NodeState::lost;
  std::string reason;
  std::size_t attempts = 0;
};

/// Decides which partition goes to which node, and whom to blame when one fails. Reads no clock and does no
/// I/O: events go in, and `decide` gives what follows from them. An event that is late, repeated or about
/// something unknown changes nothing, since nodes are not trusted to be correct.
///
/// Each partition ends exactly once: by `proof_judged` returning true, by a Fail, or with its job.
class Scheduler {
 public:
  /// Attempts are numbered from `first_attempt`.
  explicit Scheduler(SchedulerLimits limits = {}, std::uint64_t first_attempt = 0);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// Or changes its cost.
  void add_circuit(CircuitId circuit, CircuitCost cost);

  /// It must have no open job.
  void remove_circuit(CircuitId circuit);

  /// `settled` lists, in order, the partitions that ended before a restart. A job is forgotten when its last
  /// ends.
  void add_job(const JobSpec& job, std::span<const std::uint32_t> settled, TimePoint now);
  void cancel_job(JobId job, TimePoint now);

  /// For the first time, or again. Held attempts that are still wanted are adopted, and the others withdrawn.
  void node_joined(NodeId node, const NodeFacts& facts, std::span<const HeldAttempt> held, TimePoint now);
  void node_reported(NodeId node, const NodeReport& report, TimePoint now);
  void node_forecast(NodeId node, const Forecast& forecast, TimePoint now);

  /// Its connection has closed.
  void node_left(NodeId node, TimePoint now);

  /// A draining node gives its backlog back and gets no more. This and quarantine outlast a lost connection,
  /// and both may be set before a node first joins.
  void set_draining(NodeId node, bool draining, TimePoint now);
  void quarantine(NodeId node, std::string reason, TimePoint now);
  void remove_node(NodeId node, TimePoint now);

  /// Reads all of the result but its proof, signals and trace. Returns whether its proof is wanted: if so,
  /// verify it and call `proof_judged`.
  [[nodiscard]] bool attempt_ended(NodeId node, const AttemptResult& result, TimePoint now);

  /// `fault` says why the proof is not valid. Returns whether it is the partition's final result.
  [[nodiscard]] bool proof_judged(NodeId node, AttemptId attempt, const std::optional<std::string>& fault,
                                  TimePoint now);

  void test_judged(NodeId node, bool passed, TimePoint now);

  /// Call it after events, and at least once a second. Its cost follows what has changed, not what is queued.
  [[nodiscard]] std::vector<Decision> decide(TimePoint now);

  [[nodiscard]] NodeStanding standing(NodeId node) const;

  /// For each ready node whose config allows the circuit.
  [[nodiscard]] std::vector<Prospect> prospects(CircuitId circuit, TimePoint now) const;

  /// Until the key would be on the node's devices. The circuit need not have been added.
  [[nodiscard]] Seconds key_wait(NodeId node, CircuitId circuit, std::uint64_t key_bytes,
                                 TimePoint now) const;

  /// How many of the job's partitions are on nodes or being verified.
  [[nodiscard]] std::uint32_t running(JobId job) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace proofmill
