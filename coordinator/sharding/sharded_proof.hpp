#pragma once

#include "coordinator/jobs/settled.hpp"
#include "coordinator/sharding/subtasks.hpp"

namespace proofmill::sharding {

/// The state of one sharded proof: first the synthesis of its witness, if it needs one, and then its shards.
///
/// No answer is judged until the sums verify. If they do not, each shard is rerun elsewhere until two nodes
/// agree on it. If the proof is still invalid, the synthesis is rerun, and if that gives the same witness the
/// input is blamed. The sums are kept only here, so after a restart the proof starts again.
class ShardedProof {
 public:
  ShardedProof(Subtasks& subtasks, std::shared_ptr<const OpenJob> job, std::uint32_t partition, Plan plan,
               TimePoint now);

  /// Records a node's answer for a subtask, and returns what the subtask was to do.
  ShardTask answered(JobId subtask, Answer answer, TimePoint now);
  void subtask_failed(JobId subtask, const Error& cause, TimePoint now);

  /// Whether nodes that could choose their key's form chose differently. The proof must then start again.
  [[nodiscard]] bool has_different_forms() const;

  /// The search to run next. There is none until every shard has an answer that has not been rejected, or
  /// while an earlier search runs.
  [[nodiscard]] std::optional<SumSearch> take_search(std::uint64_t ticket);
  [[nodiscard]] bool is_postponed(TimePoint now) const { return now < next_search_; }
  void search_ended(const SumSearch& search, TimePoint now);

  /// The verified proof, or the failure. Once there is a result, call `close`.
  [[nodiscard]] const std::optional<Settled>& result() const { return result_; }
  void close(TimePoint now);

 private:
  void synthesised(Subtask& synthesis, const Answer& answer, TimePoint now);
  void open_shards(const std::optional<SharedWitness>& witness, TimePoint now);
  void close_shards(TimePoint now);
  void ask_again(Subtask& shard, const std::string& fault, TimePoint now);
  void blame_witness(const Error& cause, TimePoint now);
  void fail(const Error& cause) { result_ = {partition_, {}, cause}; }

  Subtasks& subtasks_;
  std::shared_ptr<const OpenJob> job_;
  PartitionId partition_;
  Plan plan_;
  std::optional<Subtask> synthesis_;
  std::optional<Answer> witness_;       ///< The answer that the shards work on.
  std::optional<Error> shard_failure_;  ///< Why the shards failed on that witness, while it is made again.
  std::vector<Subtask> shards_;
  std::optional<std::uint64_t> ticket_;  ///< Of the search that is running.
  TimePoint next_search_;
  std::optional<Settled> result_;
};

}  // namespace proofmill::sharding
