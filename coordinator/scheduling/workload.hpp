#pragma once

#include <array>
#include <map>
#include <set>

#include "coordinator/scheduler.hpp"

namespace proofmill::scheduling {

/// The most attempts that a node is given at one priority. With reruns and higher priorities it may hold
/// twice as many.
inline constexpr double max_window = 1024;

/// By how much measurements exceed a first guess, for each of a Speed's times.
using Ratios = std::array<double, 3>;

struct Circuit {
  CircuitId id{};
  CircuitCost cost;
  std::optional<Ratios> ratios;  ///< On the nodes that have measured it.
  Seconds load_time{};           ///< Likewise; zero until one has.

  unsigned servers = 0;  ///< The nodes that have settled on it.
  double rate = 0;       ///< What they do in a second.

  [[nodiscard]] bool admits(NodeId node) const { return cost.host.value_or(node) == node; }
};

struct Attempt {
  PartitionId partition;
  CircuitId circuit{};
  Priority priority{};
  std::optional<TimePoint> assigned;  ///< Unless it was adopted.
  TimePoint due;
  bool asked_back = false;
  bool after_test = false;  ///< A rerun on the node that blamed the input, which has passed a test since.
  bool alone = false;       ///< The node holds nothing else, so if it is lost there is one suspect.
  std::uint64_t ended = 0;  ///< When its result came, in the order of events.
};

/// What is known of one circuit on one node.
struct Berth {
  CircuitId circuit{};
  std::array<std::uint32_t, 4> held{};  ///< Attempts, by priority.
  double window = 1;                    ///< How many of them fill the node.
  Speed speed;                          ///< The best estimate.

  CircuitForecast forecast;
  std::optional<Seconds> quickest;  ///< From an assignment to its proof.
  Seconds gap{};                    ///< Before each proof, since the node's last or since it got this one.
  double recent_proofs = 0;         ///< Within about the horizon.
  TimePoint last_proof;

  double overrun =
      1;  ///< How much slower than estimated it has shown itself, while nothing has been measured.

  std::optional<KeyTier> tier;
  Seconds load_time{};
  TimePoint key_due;

  std::optional<Error> too_large;
  unsigned faults = 0;         ///< Failures and crashes since its last valid proof.
  unsigned proven_faults = 0;  ///< Those of them whose partitions another node then proved.
  TimePoint rests_until;
};

/// The attempts on one node, how many more it should have, and when they would finish.
class Workload {
 public:
  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  /// The node has joined, with no attempts. Its speeds are kept, and its keys and faults are not.
  void reset(NodeFacts facts);

  void note_forecast(const Forecast& forecast, const std::map<CircuitId, Circuit>& circuits, TimePoint now);
  void note_keys(const NodeReport& report, const std::map<CircuitId, Circuit>& circuits, TimePoint now);
  void note_proof(const Circuit& circuit, const Attempt& attempt, TimePoint now);

  /// The attempt is about to be withdrawn. A slow node whose every attempt is overtaken gives no other
  /// evidence.
  void note_overtaken(const Circuit& circuit, AttemptId id, TimePoint now);
  void forget(CircuitId circuit);

  /// Brings every node's estimates of its recent circuits up to date with what all have measured. Each
  /// stage's time is taken for a first guess, times a ratio of the circuit's, times one of the node's.
  static void pool_estimates(std::span<Workload* const> nodes, std::map<CircuitId, Circuit>& circuits,
                             TimePoint now);

  void hold(AttemptId id, Attempt attempt, const Circuit& circuit, TimePoint now);
  Attempt release(AttemptId id, TimePoint now);

  [[nodiscard]] const NodeFacts& facts() const { return facts_; }

  /// The oldest is first.
  [[nodiscard]] std::map<AttemptId, Attempt>& attempts() { return attempts_; }
  [[nodiscard]] const std::map<AttemptId, Attempt>& attempts() const { return attempts_; }

  /// For how long the oldest has been the oldest, with its key at hand.
  [[nodiscard]] Seconds oldest_age(TimePoint now) const { return now - oldest_since_; }

  [[nodiscard]] Berth& berth(const Circuit& circuit);
  [[nodiscard]] const Berth* find(CircuitId circuit) const;

  /// Whether its config allows the circuit, and it is not known to be too large.
  [[nodiscard]] bool fits(const Circuit& circuit) const;

  /// The part of its window that attempts of this priority and above fill.
  [[nodiscard]] double load(Priority level) const;

  [[nodiscard]] Speed speed(const Circuit& circuit) const;
  [[nodiscard]] bool knows_speed(const Circuit& circuit) const;

  /// What putting the key on the devices would take, once it is on the host's disk.
  [[nodiscard]] Seconds load_time(const Circuit& circuit) const;

  /// Until the key would be on the devices, with its transfer.
  [[nodiscard]] Seconds key_wait(const Circuit& circuit, TimePoint now) const;

  /// What the attempts of this priority and above take, once the pipeline is full.
  [[nodiscard]] Seconds ahead(Priority level) const;

  /// When one more partition would be proved.
  [[nodiscard]] TimePoint finish(const Circuit& circuit, Priority level, TimePoint now) const;

  /// How far it is behind what was expected of it. It is expected to fall as far behind again.
  [[nodiscard]] Seconds lateness(TimePoint now) const;

 private:
  void note_key(const KeyState& key, const Circuit& circuit, TimePoint now);
  void mark_recent(Berth& berth);
  [[nodiscard]] bool has_card() const;
  [[nodiscard]] Speed guess(const Circuit& circuit) const;
  [[nodiscard]] Speed estimate(const Circuit& circuit) const;
  [[nodiscard]] Seconds horizon(const Berth& berth) const;
  void refresh(Berth& berth, const Circuit& circuit, TimePoint now) const;

  NodeFacts facts_;
  std::set<CircuitId> pinned_keys_;
  Seconds round_trip_{};
  Ratios ratios_{1, 1, 1};
  std::map<CircuitId, Berth> berths_;

  /// Those with attempts, and the latest of the others. Nothing that is done for each job looks at the rest.
  std::vector<Berth*> recent_;
  std::map<AttemptId, Attempt> attempts_;
  TimePoint last_due_;
  TimePoint last_proof_;
  TimePoint oldest_since_;
};

}  // namespace proofmill::scheduling
