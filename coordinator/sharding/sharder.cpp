#include "coordinator/sharding/sharder.hpp"

namespace proofmill::sharding {
namespace {

/// Of one job. They keep its cards fed while others are synthesised, sent and verified.
constexpr std::size_t proofs_under_way = 4;

/// After a restart the nodes come back one by one, and the first should not get every shard.
constexpr Seconds gathering_time{2};

}  // namespace

bool Sharder::take_job(const std::shared_ptr<const OpenJob>& job, std::span<const std::uint32_t> settled,
                       TimePoint now) {
  if (!job->sharding) return false;
  const Sharding& terms = *job->sharding;
  const auto proofs = static_cast<std::uint32_t>(job->spec.partitions - settled.size());
  const std::uint32_t count =
      terms.count > 0 ? terms.count : planner_.choose_count(job->spec.circuit, terms, proofs, now);
  if (count == 1) return false;
  Job& taken = jobs_[job->spec.id];
  taken.open = job;
  taken.count = count;
  taken.starts = now;
  for (std::uint32_t partition = 0; partition < job->spec.partitions; ++partition) {
    if (!std::ranges::binary_search(settled, partition)) taken.waiting.push_back(partition);
  }
  return true;
}

bool Sharder::take_oversized(const std::shared_ptr<const OpenJob>& job, std::uint32_t partition,
                             TimePoint now) {
  const std::uint32_t count = job->sharding ? planner_.count_for_oversized(job->spec.circuit, now) : 1;
  if (count == 1) return false;
  Job& taken = jobs_[job->spec.id];
  taken.open = job;
  taken.count = count;
  taken.starts = now;
  taken.waiting.push_back(partition);
  return true;
}

void Sharder::cancel_job(JobId job, TimePoint now) {
  auto entry = jobs_.extract(job);
  if (!entry) return;
  for (auto& [partition, proof] : entry.mapped().proofs) proof.close(now);
  untidy_ = true;
}

void Sharder::drop_slices(CircuitId circuit) {
  planner_.forget(circuit);
  untidy_ = true;
}

std::shared_ptr<const OpenJob> Sharder::find_piece(JobId piece) const {
  const Pieces::Entry* entry = pieces_.find(piece);
  return entry != nullptr ? entry->job : nullptr;
}

ShardedProof* Sharder::find_proof(PartitionId partition) {
  const auto job = jobs_.find(partition.job);
  if (job == jobs_.end()) return nullptr;
  const auto proof = job->second.proofs.find(partition.index);
  return proof == job->second.proofs.end() ? nullptr : &proof->second;
}

void Sharder::answered(NodeId node, AttemptResult result, const Digest& input, TimePoint now) {
  const Pieces::Entry* entry = pieces_.find(result.partition.job);
  if (entry == nullptr) return;
  const PartitionId partition = entry->proof;
  const ShardTask task = find_proof(partition)->answered(
      result.partition.job, {node, result.attempt, std::move(result.proof), std::move(result.signals), input},
      now);
  if (task.kind == ShardTask::Kind::sum)
    planner_.note_time(jobs_.at(partition.job).open->spec.circuit, node, task.share,
                       Seconds{result.trace.kernel_ms / 1000});
  follow_up(partition, now);
}

void Sharder::piece_failed(JobId piece, const Error& cause, TimePoint now) {
  const Pieces::Entry* entry = pieces_.find(piece);
  if (entry == nullptr) return;
  const PartitionId partition = entry->proof;
  find_proof(partition)->piece_failed(piece, cause, now);
  follow_up(partition, now);
}

void Sharder::tallied(const Tally& tally, TimePoint now) {
  ShardedProof* proof = find_proof(tally.partition);
  if (proof == nullptr) return;
  proof->tallied(tally, now);
  follow_up(tally.partition, now);
}

void Sharder::follow_up(PartitionId partition, TimePoint now) {
  ShardedProof& proof = *find_proof(partition);
  const std::optional<Settled>& result = proof.result();
  if (!result) return;
  news_.settled.push_back(*result);
  proof.close(now);
  jobs_.at(partition.job).proofs.erase(partition.index);
  untidy_ = true;
}

void Sharder::start_proofs(Job& job, TimePoint now) {
  const OpenJob& open = *job.open;
  while (!job.waiting.empty() && job.proofs.size() < proofs_under_way && job.starts.value_or(now) <= now) {
    if (!job.starts) {
      if (planner_.has_node(open.spec.circuit, now)) job.starts = now + gathering_time;
      return;
    }
    Plan plan = planner_.plan(open.spec.circuit, open.sharding.value_or(Sharding{}), job.count,
                              job.waiting.size(), now);
    if (plan.empty()) {
      job.starts.reset();
      return;
    }
    const std::uint32_t partition = job.waiting.front();
    job.waiting.pop_front();
    job.proofs.try_emplace(partition, pieces_, job.open, partition, std::move(plan), now);
  }
}

void Sharder::step(TimePoint now) {
  for (auto next = jobs_.begin(); next != jobs_.end();) {
    auto& [id, job] = *next++;
    const bool is_late = job.open->spec.deadline.value_or(TimePoint::max()) <= now;
    const bool is_done = job.waiting.empty() && job.proofs.empty();
    if (is_late && !is_done) news_.expired.push_back(id);
    if (is_late || is_done) {
      cancel_job(JobId{id}, now);
      continue;
    }
    start_proofs(job, now);
    for (auto& [partition, proof] : job.proofs) {
      if (auto tally = proof.take_tally(++tickets_, now)) news_.tallies.push_back(*std::move(tally));
    }
  }
  if (std::exchange(untidy_, false))
    std::ranges::copy(pieces_.collect(planner_), std::back_inserter(news_.dropped));
}

std::map<JobId, std::uint32_t> Sharder::running() const {
  std::map<JobId, std::uint32_t> counts;
  for (const auto& [id, job] : jobs_) {
    if (!job.proofs.empty()) counts.emplace(id, job.proofs.size());
  }
  return counts;
}

}  // namespace proofmill::sharding
