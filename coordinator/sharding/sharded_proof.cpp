#include "coordinator/sharding/sharded_proof.hpp"

#include "coordinator/scheduling/results.hpp"

namespace proofmill::sharding {
namespace {

constexpr Seconds tally_pause{1};
constexpr std::size_t most_opinions = 5;

}  // namespace

ShardedProof::ShardedProof(Pieces& pieces, std::shared_ptr<const OpenJob> job, std::uint32_t partition,
                           Plan plan, TimePoint now)
    : pieces_(pieces), job_(std::move(job)), partition_{job_->spec.id, partition}, plan_(std::move(plan)) {
  if (job_->needs_synthesis(partition)) {
    synthesis_ =
        pieces_.open(*job_, partition, {ShardTask::Kind::synthesise}, std::nullopt, std::nullopt, now);
  } else {
    open_shards(std::nullopt, now);
  }
}

void ShardedProof::open_shards(const std::optional<SharedWitness>& witness, TimePoint now) {
  for (const Shard& shard : plan_)
    shards_.push_back(pieces_.open(*job_, partition_.index, shard.task, shard.node, witness, now));
}

void ShardedProof::close_shards(TimePoint now) {
  for (const Piece& shard : std::exchange(shards_, {})) pieces_.close(shard, now);
  ticket_.reset();
}

void ShardedProof::close(TimePoint now) {
  close_shards(now);
  if (synthesis_) pieces_.close(*synthesis_, now);
}

ShardTask ShardedProof::answered(JobId piece, Answer answer, TimePoint now) {
  if (synthesis_ && synthesis_->id == piece) {
    Piece& synthesis = *synthesis_;
    synthesis.answers.push_back(std::move(answer));
    if (shards_.empty()) synthesised(synthesis, synthesis.answers.back(), now);
    return synthesis.task;
  }
  Piece& shard = *std::ranges::find(shards_, piece, &Piece::id);
  shard.answers.push_back(std::move(answer));
  return shard.task;
}

void ShardedProof::synthesised(Piece& synthesis, const Answer& answer, TimePoint now) {
  const auto said = [](const Answer& one) { return std::tie(one.result, one.signals, one.input); };
  try {
    const auto witness = SharedWitness::decode(answer.result);
    if (!witness) throw bad_input("its node named no witness");
    open_shards(witness, now);  // Even for a repeat, whose blob is so claimed and let go.
  } catch (const Error& error) {
    close_shards(now);
    pieces_.accuse(synthesis, error.what(), now);
    return;
  }
  if (verdict_ && witness_ && said(*witness_) == said(answer)) fail(*verdict_);
  witness_ = answer;
}

void ShardedProof::piece_failed(JobId piece, const Error& cause, TimePoint now) {
  // A shard finds fault with the input by giving an invalid sum twice, or by refusing the witness.
  if ((synthesis_ && synthesis_->id == piece) || cause.kind() == ErrorKind::environment) {
    fail(cause);
  } else {
    blame_witness(cause, now);
  }
}

void ShardedProof::blame_witness(const Error& cause, TimePoint now) {
  if (!synthesis_) {
    fail(cause);
    return;
  }
  Piece& synthesis = *synthesis_;
  verdict_ = cause;
  close_shards(now);
  pieces_.accuse(synthesis, "its shards gave no valid proof", now, witness_.value_or(Answer{}).attempt);
  // A slow synthesis may have run twice, and then the second opinion is here already.
  const auto twin = std::ranges::find(synthesis.answers, false, &Answer::accused);
  if (twin != synthesis.answers.end()) synthesised(synthesis, *twin, now);
}

std::optional<Tally> ShardedProof::take_tally(std::uint64_t ticket) {
  if (ticket_ || shards_.empty() || !std::ranges::all_of(shards_, &Piece::is_answered)) return std::nullopt;
  ticket_ = ticket;
  Tally tally{job_, partition_, ticket, job_->sharding.value_or(Sharding{}).shape.curve, witness_};
  for (const Piece& shard : shards_) tally.shards.push_back(shard.answers);
  return tally;
}

void ShardedProof::tallied(const Tally& tally, TimePoint now) {
  if (ticket_ != tally.ticket) return;
  ticket_.reset();
  if (tally.verified) {
    Settled settled{partition_, {}, *tally.verified};
    for (std::size_t i = 0; i < shards_.size(); ++i) {
      const Answer& right = shards_[i].answers.at(tally.chosen[i]);
      settled.nodes.push_back(right.node);
      pieces_.vindicate(shards_[i], right, now);
    }
    if (synthesis_ && witness_) pieces_.vindicate(*synthesis_, *witness_, now);
    result_ = std::move(settled);
    return;
  }
  if (tally.postponed) next_tally_ = now + tally_pause;
  // An answer that came meanwhile is tallied before anyone is accused.
  const bool is_current = std::ranges::equal(
      shards_, tally.shards, {}, [](const Piece& shard) { return shard.answers.size(); },
      [](const std::vector<Answer>& answers) { return answers.size(); });
  if (tally.postponed || !is_current) return;
  // A second accusation may end the proof, so none is made before every shard has had a second opinion.
  const auto has_one_answer = [](const Piece& shard) { return shard.answers.size() == 1; };
  const bool lacks_opinions = std::ranges::any_of(shards_, has_one_answer);
  bool is_cleared = true;
  for (Piece& shard : shards_) {
    if (find_confirmed(shard.answers) || (lacks_opinions && !has_one_answer(shard))) continue;
    is_cleared = false;
    ask_again(shard, tally.fault, now);
  }
  if (is_cleared) blame_witness(scheduling::invalid_proof(tally.fault), now);
}

// The scheduler reruns an accused piece once, and then blames the input. Two sums that differ say otherwise,
// so the piece starts afresh on a third node.
void ShardedProof::ask_again(Piece& shard, const std::string& fault, TimePoint now) {
  const std::size_t opinions = shard.answers.size();
  const auto third =
      opinions > 1 && opinions < most_opinions ? pieces_.find_untried(shard, now) : std::nullopt;
  if (!third) {
    pieces_.accuse(shard, fault, now);
    return;
  }
  const auto witness = witness_ ? SharedWitness::decode(witness_->result) : std::nullopt;
  const Piece fresh = pieces_.open(*job_, partition_.index, shard.task, third, witness, now);
  pieces_.close(shard, now);
  shard.id = fresh.id;
  for (Answer& answer : shard.answers) answer.accused = true;
}

}  // namespace proofmill::sharding
