#pragma once

#include <map>

#include "coordinator/job.hpp"
#include "coordinator/sharding/plan.hpp"

namespace proofmill::sharding {

/// The circuit that a task is to the scheduler and to nodes. It is the same after a restart.
[[nodiscard]] CircuitId circuit_of(CircuitId whole, const ShardTask& task);

/// Decides which jobs are sharded, and keeps each circuit's plans, so that its slices stay where they are
/// loaded.
class Planner {
 public:
  explicit Planner(const Scheduler& scheduler) : scheduler_(scheduler) {}

  /// For a job that left it open; 1 if it is best whole.
  [[nodiscard]] std::uint32_t choose_count(CircuitId circuit, const Sharding& terms, std::uint32_t proofs,
                                           TimePoint now) const;

  /// If no ready node can hold the whole key, as many as there are devices; otherwise 1.
  [[nodiscard]] std::uint32_t count_for_oversized(CircuitId circuit, TimePoint now) const;

  [[nodiscard]] bool has_node(CircuitId circuit, TimePoint now) const { return !slots(circuit, now).empty(); }

  /// For the next of so many proofs. It is empty while no node is ready.
  [[nodiscard]] Plan plan(CircuitId circuit, const Sharding& terms, std::uint32_t count, std::size_t proofs,
                          TimePoint now);

  void note_time(CircuitId circuit, NodeId node, groth16::Share share, Seconds time);

  [[nodiscard]] bool is_planned(CircuitId circuit, const ShardTask& task) const;
  void forget(CircuitId circuit) {
    records_.erase(circuit);
    whole_until_.erase(circuit);
  }

 private:
  struct Kept {
    Plan plan;
    double proofs = 0;  ///< Made with these shares.
  };

  struct Record {
    std::map<std::uint32_t, Kept> plans;
    std::map<NodeId, Seconds> proof_times;  ///< What each node's shards say that the whole would take.
  };

  struct Offer {
    Plan plan;
    Seconds time{};
    bool is_fresh = true;
  };

  [[nodiscard]] std::vector<Slot> slots(CircuitId circuit, TimePoint now) const;
  [[nodiscard]] Offer best_offer(CircuitId circuit, const Sharding& terms, std::span<const Slot> slots,
                                 std::uint32_t count, double proofs, TimePoint now) const;
  [[nodiscard]] Seconds time_unsharded(CircuitId circuit, const Sharding& terms, std::span<const Slot> slots,
                                       std::uint32_t proofs, TimePoint now) const;

  const Scheduler& scheduler_;
  std::map<CircuitId, Record> records_;
  mutable std::map<CircuitId, TimePoint> whole_until_;
};

}  // namespace proofmill::sharding
