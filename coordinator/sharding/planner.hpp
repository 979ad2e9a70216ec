#pragma once

#include <map>

#include "coordinator/jobs/job.hpp"
#include "coordinator/sharding/plan.hpp"

namespace proofmill::sharding {

/// The scheduler and the nodes treat each task of a circuit as a circuit of its own. This is its id, which is
/// the same after a restart.
[[nodiscard]] CircuitId circuit_of(CircuitId whole, const ShardTask& task);

/// Decides which jobs are sharded, and keeps each circuit's plans, so that its slices stay where they are
/// loaded.
class Planner {
 public:
  explicit Planner(const Scheduler& scheduler) : scheduler_(scheduler) {}

  /// How many shards each proof gets, for a job that asks for no count. It is 1 if sharding would not pay.
  [[nodiscard]] std::uint32_t choose_count(CircuitId circuit, const Sharding& sharding, std::uint32_t proofs,
                                           TimePoint now) const;

  /// If no ready node can hold the whole key, as many as there are devices; otherwise 1.
  [[nodiscard]] std::uint32_t count_for_oversized(CircuitId circuit, TimePoint now) const;

  [[nodiscard]] bool has_node(CircuitId circuit, TimePoint now) const { return !slots(circuit, now).empty(); }

  /// The plan for the next proof, of `proofs` that wait. It is empty while no node is ready.
  [[nodiscard]] Plan plan(CircuitId circuit, const Sharding& sharding, std::uint32_t count,
                          std::size_t proofs, TimePoint now);

  /// Records how long a node's device took for a shard.
  void note_time(CircuitId circuit, const ShardModel& model, NodeId node, Share share, Seconds time);

  /// Some nodes have the key's optimised form and others have not, so later plans use the ordinary form.
  void note_different_forms(CircuitId circuit) { records_[circuit].forms_differ = true; }

  [[nodiscard]] bool is_planned(CircuitId circuit, const ShardTask& task) const;
  void forget(CircuitId circuit) {
    records_.erase(circuit);
    whole_until_.erase(circuit);
  }

 private:
  struct KeptPlan {
    Plan plan;
    double proofs = 0;  ///< How many have been made with this plan's shares.
  };

  struct CircuitPlans {
    std::map<std::uint32_t, KeptPlan> plans;
    std::map<NodeId, Seconds> proof_times;  ///< An unsharded proof's time, inferred from shards.
    bool forms_differ = false;
  };

  /// A candidate plan, with the time that it should take.
  struct Candidate {
    Plan plan;
    Seconds time{};
    bool is_fresh = true;
  };

  [[nodiscard]] std::vector<Slot> slots(CircuitId circuit, TimePoint now) const;
  [[nodiscard]] Candidate best_candidate(CircuitId circuit, const Sharding& sharding,
                                         std::span<const Slot> slots, std::uint32_t count, double proofs,
                                         TimePoint now) const;
  [[nodiscard]] Seconds time_unsharded(CircuitId circuit, const Sharding& sharding,
                                       std::span<const Slot> slots, std::uint32_t proofs,
                                       TimePoint now) const;

  const Scheduler& scheduler_;
  std::map<CircuitId, CircuitPlans> records_;
  mutable std::map<CircuitId, TimePoint> whole_until_;  ///< Until then the circuit is not sharded unasked.
};

}  // namespace proofmill::sharding
