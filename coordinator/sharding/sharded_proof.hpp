#pragma once

#include "coordinator/settled.hpp"
#include "coordinator/sharding/pieces.hpp"

namespace proofmill::sharding {

/// One proof on its way through its shards, and before them through its synthesis if it needs one.
///
/// No answer is judged until the sums verify. If they do not, each shard is rerun elsewhere until two nodes
/// agree on it. If that clears the shards, the synthesis is rerun, and if that gives the same witness the
/// input is blamed. The sums are kept only here, so after a restart the proof starts again.
class ShardedProof {
 public:
  ShardedProof(Pieces& pieces, std::shared_ptr<const OpenJob> job, std::uint32_t partition, Plan plan,
               TimePoint now);

  /// Returns the piece's task.
  ShardTask answered(JobId piece, Answer answer, TimePoint now);
  void piece_failed(JobId piece, const Error& cause, TimePoint now);

  /// Nothing unless every shard has a new answer, and no other tally is out.
  [[nodiscard]] std::optional<Tally> take_tally(std::uint64_t ticket);
  [[nodiscard]] bool is_postponed(TimePoint now) const { return now < next_tally_; }
  void tallied(const Tally& tally, TimePoint now);

  /// Once it has one, call `close`.
  [[nodiscard]] const std::optional<Settled>& result() const { return result_; }
  void close(TimePoint now);

 private:
  void synthesised(Piece& synthesis, const Answer& answer, TimePoint now);
  void open_shards(const std::optional<SharedWitness>& witness, TimePoint now);
  void close_shards(TimePoint now);
  void ask_again(Piece& shard, const std::string& fault, TimePoint now);
  void blame_witness(const Error& cause, TimePoint now);
  void fail(const Error& cause) { result_ = {partition_, {}, cause}; }

  Pieces& pieces_;
  std::shared_ptr<const OpenJob> job_;
  PartitionId partition_;
  Plan plan_;
  std::optional<Piece> synthesis_;
  std::optional<Answer> witness_;  ///< The answer that the shards work on.
  std::optional<Error> verdict_;   ///< What the shards made of that witness, while it is made again.
  std::vector<Piece> shards_;
  std::optional<std::uint64_t> ticket_;  ///< Of the tally that is out.
  TimePoint next_tally_;
  std::optional<Settled> result_;
};

}  // namespace proofmill::sharding
