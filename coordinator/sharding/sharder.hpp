#pragma once

#include <array>
#include <deque>
#include <set>

#include "coordinator/sharding/sharded_proof.hpp"

namespace proofmill::sharding {

/// What the dispatcher must pass on.
struct News {
  std::vector<Settled> settled;
  std::vector<JobId> expired;
  std::vector<Tally> tallies;      ///< To be run on another thread, and brought back to `tallied`.
  std::vector<CircuitId> dropped;  ///< Slices that the nodes can let go.
};

/// Stands between sharded jobs and the scheduler, which sees only their pieces. Reads no clock and does no
/// I/O.
class Sharder {
 public:
  /// Pieces are numbered from `first_number`, as attempts are.
  Sharder(Scheduler& scheduler, std::uint64_t first_number)
      : planner_(scheduler), pieces_(scheduler, first_number) {}

  /// False if the job is to run whole. `settled` is as for the scheduler.
  [[nodiscard]] bool take_job(const std::shared_ptr<const OpenJob>& job,
                              std::span<const std::uint32_t> settled, TimePoint now);

  /// For a partition that has failed whole. False unless that was for its size, and it may be sharded.
  [[nodiscard]] bool take_oversized(const std::shared_ptr<const OpenJob>& job, std::uint32_t partition,
                                    TimePoint now);

  void cancel_job(JobId job, TimePoint now);
  void drop_slices(CircuitId circuit);

  /// Null if it is not an open piece. The next two then do nothing.
  [[nodiscard]] std::shared_ptr<const OpenJob> find_piece(JobId piece) const;
  void answered(NodeId node, AttemptResult result, const Digest& input, TimePoint now);
  void piece_failed(JobId piece, const Error& cause, TimePoint now);
  void tallied(const Tally& tally, TimePoint now);

  /// Call it before the scheduler decides. Its cost follows what has changed.
  void step(std::size_t nodes, TimePoint now);
  [[nodiscard]] News take_news() { return std::exchange(news_, {}); }

  /// How many proofs each job has under way.
  [[nodiscard]] std::map<JobId, std::uint32_t> running() const;
  [[nodiscard]] auto slices() const { return pieces_.slices(); }

 private:
  struct Job {
    std::shared_ptr<const OpenJob> open;
    std::uint32_t count = 0;
    std::deque<std::uint32_t> waiting;
    std::map<std::uint32_t, ShardedProof> proofs;
    bool in_line = false;  ///< For a start, or for a node.
  };

  /// The jobs of one priority take turns to start a proof.
  struct Level {
    std::deque<JobId> line;
    std::size_t pieces = 0;  ///< Of the proofs under way.
  };

  /// The jobs of a circuit for which no node was ready.
  struct Parked {
    std::vector<JobId> jobs;
    TimePoint next_look;
    bool has_node = false;
  };

  Job& enter(const std::shared_ptr<const OpenJob>& job, std::uint32_t count);
  void line_up(Job& job);
  [[nodiscard]] Level& level_of(const Job& job) {
    return levels_.at(static_cast<std::size_t>(job.open->spec.priority));
  }
  [[nodiscard]] ShardedProof* find_proof(PartitionId partition);
  void follow_up(PartitionId partition, TimePoint now);
  void start_proof(Job& job, TimePoint now);
  void unpark(TimePoint now);

  Planner planner_;
  Pieces pieces_;
  std::map<JobId, Job> jobs_;
  std::array<Level, priority_names.size()> levels_;
  std::map<CircuitId, Parked> parked_;
  std::set<std::pair<TimePoint, JobId>> deadlines_;
  std::set<PartitionId> changed_;  ///< The proofs that may want a tally.
  std::uint64_t tickets_ = 0;
  bool untidy_ = false;
  News news_;
};

}  // namespace proofmill::sharding
