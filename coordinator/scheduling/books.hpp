#pragma once

#include <deque>
#include <map>

#include "coordinator/scheduling/job_queue.hpp"
#include "coordinator/scheduling/workload.hpp"

namespace proofmill::scheduling {

/// A node's record of right and wrong answers. Its moments are in the order of events.
struct Trust {
  std::optional<std::string> quarantine;  ///< The reason, while it lasts.
  std::uint64_t disgraced = 0;            ///< What it said before this counts for nothing.
  unsigned offences = 0;
  TimePoint last_offence;

  std::uint64_t proved = 0;              ///< When its latest valid proof came.
  std::uint64_t tested = 0;              ///< When the latest test that it passed began.
  std::optional<std::uint64_t> testing;  ///< When the test that is running began.
  std::optional<TimePoint> last_test;
};

struct Node {
  NodeId id{};
  Workload work;
  std::map<AttemptId, Attempt> judging;  ///< Those whose proofs are being verified.
  Trust trust;

  bool connected = false;
  bool draining = false;
  std::string loss;                       ///< Why it is not connected.
  std::optional<TimePoint> absent_since;  ///< When it was last ready, if it is not now.
  NodeState announced = NodeState::lost;

  TimePoint heard;
  TimePoint progressed;
  std::uint64_t fetched_bytes = 0;
  TimePoint rests_until;
  bool reserved = false;  ///< It is being emptied for a suspect.
  bool stirred = false;

  Circuit* home = nullptr;  ///< The circuit on which it has settled.
  double home_rate = 0;     ///< Its part of that circuit's rate.
  Seconds stay{};           ///< The work that it has been given there.
  Seconds arrival_cost{};   ///< What moving there took.

  [[nodiscard]] NodeState state() const;
  [[nodiscard]] std::string reason() const;
  [[nodiscard]] bool is_ready() const { return connected && !draining && !trust.quarantine; }
  [[nodiscard]] bool runs_suspect() const;

  /// Whether it should get the circuit's new work when it has room.
  [[nodiscard]] bool serves(const Circuit& circuit, TimePoint now) const;

  /// Whether work of this level and above fills less than `windows`, and verification keeps up with it.
  [[nodiscard]] bool has_room(Priority level, double windows = 1) const;

  void settle(Circuit* circuit);
};

/// How an attempt went wrong.
struct Mark {
  enum class Kind : std::uint8_t {
    accused,  ///< The proof was invalid, or the input refused.
    crashed,
    failed,
    lost,  ///< With its node.
    stalled,
  };

  Kind kind{};
  NodeId node{};
  AttemptId id{};
  Attempt attempt;
  TimePoint time;
  Error cause;
};

/// One that is on a node, or has been and carries marks. The others are only counted, in the JobQueue.
struct Partition {
  std::vector<std::pair<NodeId, AttemptId>> attempts;
  std::vector<Mark> marks;
  std::uint64_t ticket = 0;  ///< Of its place among the troubled; 0 if it has none.
};

/// Partitions with marks that wait for a rerun or a verdict. Those that are alike wait for the same thing, so
/// only the first of each kind is looked at.
struct Trouble {
  std::size_t urgency = 0;  ///< 0 is the highest priority.
  CircuitId circuit{};
  std::vector<std::pair<Mark::Kind, NodeId>> marks;

  friend bool operator<(const Trouble& a, const Trouble& b) {
    return std::tie(a.urgency, a.circuit, a.marks) < std::tie(b.urgency, b.circuit, b.marks);
  }
};

/// An entry is stale unless its ticket is the partition's.
using TroubleLine = std::deque<std::pair<PartitionId, std::uint64_t>>;

/// All that the scheduler knows, and the moves that keep it consistent: an open partition is in the queue, on
/// nodes or among the troubled, and never in two of them.
class Books {
 public:
  Books(SchedulerLimits given, std::uint64_t first_attempt) : limits(given), next_attempt_(first_attempt) {}

  [[nodiscard]] Node* find(NodeId id);
  [[nodiscard]] Node& node(NodeId id);
  [[nodiscard]] Circuit& circuit(CircuitId id);
  [[nodiscard]] std::uint64_t next_event() { return ++events_; }

  /// Sends the node a partition that is not in the queue.
  void assign(Node& node, const Attempt& attempt, TimePoint now);

  /// Records an attempt that the node has already.
  void attach(Node& node, AttemptId id, const Attempt& attempt, TimePoint now);

  /// Forgets a held or judged attempt. Unless it has a twin, its partition waits again.
  void detach(Node& node, AttemptId id, TimePoint now);
  void detach_marked(Node& node, AttemptId id, Mark::Kind kind, const Error& cause, TimePoint now);

  /// Asks for an attempt back if it has not begun.
  void ask_back(const Node& node, AttemptId id, Attempt& attempt);
  void ask_all_back(Node& node, Priority up_to = Priority::critical);

  /// Ends a partition that is not in the queue, and withdraws its attempts.
  void close(PartitionId partition, TimePoint now);
  void fail(PartitionId partition, const Error& cause, TimePoint now);
  void drop_job(JobId job, TimePoint now);

  /// The node may have room.
  void stir(Node& node);

  /// After a change to what makes up its state.
  void restate(Node& node, TimePoint now);

  /// Whether a node that might take the circuit is away for what may be a moment, as after a restart.
  [[nodiscard]] bool expects_node(const Circuit& circuit, std::span<const Mark> tried, TimePoint now) const;

  /// Why no node will ever take the circuit, if that is so.
  [[nodiscard]] std::optional<Error> too_large_for_all(const Circuit& circuit, TimePoint now) const;

  SchedulerLimits limits;
  JobQueue queue;
  std::map<CircuitId, Circuit> circuits;
  std::map<NodeId, Node> nodes;
  std::map<PartitionId, Partition> partitions;
  std::map<Trouble, TroubleLine> troubled;
  std::optional<TimePoint> first_join;

  // What has changed since the last decisions.
  std::vector<Decision> decisions;
  std::vector<NodeId> stirred;
  std::vector<NodeId> restated;
  bool stir_all = false;

 private:
  void withdraw_all(const Partition& partition, TimePoint now);

  std::uint64_t next_attempt_;
  std::uint64_t events_ = 0;
};

}  // namespace proofmill::scheduling
