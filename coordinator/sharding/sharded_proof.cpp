#include "coordinator/sharding/sharded_proof.hpp"

#include <set>

#include "coordinator/scheduling/results.hpp"

namespace proofmill::sharding {
namespace {

/// Before a search is tried again, if the request could not be read.
constexpr Seconds search_pause{1};
/// The most nodes that are asked for one shard.
constexpr std::size_t max_answers = 5;

}  // namespace

ShardedProof::ShardedProof(Subtasks& subtasks, std::shared_ptr<const OpenJob> job, std::uint32_t partition,
                           Plan plan, TimePoint now)
    : subtasks_(subtasks),
      job_(std::move(job)),
      partition_{job_->spec.id, partition},
      plan_(std::move(plan)) {
  if (job_->needs_synthesis(partition)) {
    synthesis_ =
        subtasks_.open(*job_, partition, {ShardTask::Kind::synthesise}, std::nullopt, std::nullopt, now);
  } else {
    open_shards(std::nullopt, now);
  }
}

void ShardedProof::open_shards(const std::optional<SharedWitness>& witness, TimePoint now) {
  for (const Shard& shard : plan_)
    shards_.push_back(subtasks_.open(*job_, partition_.index, shard.task, shard.node, witness, now));
}

void ShardedProof::close_shards(TimePoint now) {
  for (const Subtask& shard : std::exchange(shards_, {})) subtasks_.close(shard, now);
  ticket_.reset();
}

void ShardedProof::close(TimePoint now) {
  close_shards(now);
  if (synthesis_) subtasks_.close(*synthesis_, now);
}

ShardTask ShardedProof::answered(JobId subtask, Answer answer, TimePoint now) {
  if (synthesis_ && synthesis_->id == subtask) {
    Subtask& synthesis = *synthesis_;
    synthesis.answers.push_back(std::move(answer));
    if (shards_.empty()) synthesised(synthesis, synthesis.answers.back(), now);
    return synthesis.task;
  }
  Subtask& shard = *std::ranges::find(shards_, subtask, &Subtask::id);
  shard.answers.push_back(std::move(answer));
  return shard.task;
}

bool ShardedProof::has_different_forms() const {
  std::set<bool> forms;
  for (const Subtask& shard : shards_) {
    for (const Answer& answer : shard.answers)
      forms.insert(job_->sharding->model.is_optimised(answer.result));
  }
  return plan_.front().task.may_optimise && forms.size() > 1;
}

void ShardedProof::synthesised(Subtask& synthesis, const Answer& answer, TimePoint now) {
  const auto said = [](const Answer& one) { return std::tie(one.result, one.signals, one.input); };
  try {
    const auto witness = SharedWitness::decode(answer.result);
    if (!witness) throw bad_input("its node named no witness");
    // Even for a witness that has already failed: opening the shards claims its blob, and closing them frees
    // it.
    open_shards(witness, now);
  } catch (const Error& error) {
    close_shards(now);
    subtasks_.reject(synthesis, error.what(), now);
    return;
  }
  if (shard_failure_ && witness_ && said(*witness_) == said(answer)) fail(*shard_failure_);
  witness_ = answer;
}

void ShardedProof::subtask_failed(JobId subtask, const Error& cause, TimePoint now) {
  // If a shard fails by refusing the witness, or by giving an invalid sum twice, the witness is suspect.
  if ((synthesis_ && synthesis_->id == subtask) || cause.kind() == ErrorKind::environment) {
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
  Subtask& synthesis = *synthesis_;
  shard_failure_ = cause;
  close_shards(now);
  subtasks_.reject(synthesis, "its shards gave no valid proof", now, witness_.value_or(Answer{}).attempt);
  // A slow synthesis may have run twice, and then the second opinion is here already.
  const auto twin = std::ranges::find(synthesis.answers, false, &Answer::is_rejected);
  if (twin != synthesis.answers.end()) synthesised(synthesis, *twin, now);
}

std::optional<SumSearch> ShardedProof::take_search(std::uint64_t ticket) {
  if (ticket_ || shards_.empty() || !std::ranges::all_of(shards_, &Subtask::is_answered)) return std::nullopt;
  ticket_ = ticket;
  SumSearch search{job_, partition_, ticket, witness_};
  for (const Subtask& shard : shards_) search.shards.push_back(shard.answers);
  return search;
}

void ShardedProof::search_ended(const SumSearch& search, TimePoint now) {
  if (ticket_ != search.ticket) return;
  ticket_.reset();
  if (search.verified) {
    Settled settled{partition_, {}, *search.verified};
    for (std::size_t i = 0; i < shards_.size(); ++i) {
      const Answer& right = shards_[i].answers.at(search.chosen[i]);
      settled.nodes.push_back(right.node);
      subtasks_.accept(shards_[i], right, now);
    }
    if (synthesis_ && witness_) subtasks_.accept(*synthesis_, *witness_, now);
    result_ = std::move(settled);
    return;
  }
  if (search.postponed) next_search_ = now + search_pause;
  // If an answer came during the search, another search runs before any answer is rejected.
  const bool is_current = std::ranges::equal(
      shards_, search.shards, {}, [](const Subtask& shard) { return shard.answers.size(); },
      [](const std::vector<Answer>& answers) { return answers.size(); });
  if (search.postponed || !is_current) return;
  // Rejecting a shard twice may fail the proof, so that waits until every shard has a second answer.
  const auto has_one_answer = [](const Subtask& shard) { return shard.answers.size() == 1; };
  const bool lacks_second_answers = std::ranges::any_of(shards_, has_one_answer);
  bool all_confirmed = true;
  for (Subtask& shard : shards_) {
    if (find_confirmed(shard.answers) || (lacks_second_answers && !has_one_answer(shard))) continue;
    all_confirmed = false;
    ask_again(shard, search.fault, now);
  }
  if (all_confirmed) blame_witness(scheduling::invalid_proof(search.fault), now);
}

// The scheduler reruns a rejected subtask once, and then blames the input. But two sums that differ show that
// a node is at fault, so in that case a new subtask is opened on a node that has not yet answered.
void ShardedProof::ask_again(Subtask& shard, const std::string& fault, TimePoint now) {
  const std::size_t answers = shard.answers.size();
  const auto third = answers > 1 && answers < max_answers ? subtasks_.find_untried(shard, now) : std::nullopt;
  if (!third) {
    subtasks_.reject(shard, fault, now);
    return;
  }
  const auto witness = witness_ ? SharedWitness::decode(witness_->result) : std::nullopt;
  const Subtask fresh = subtasks_.open(*job_, partition_.index, shard.task, third, witness, now);
  subtasks_.close(shard, now);
  shard.id = fresh.id;
  for (Answer& answer : shard.answers) answer.is_rejected = true;
}

}  // namespace proofmill::sharding
