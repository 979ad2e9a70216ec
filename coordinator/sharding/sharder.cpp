#include "coordinator/sharding/sharder.hpp"

namespace proofmill::sharding {
namespace {

/// Of one job. They keep its cards fed while others are synthesised, sent and verified.
constexpr std::size_t proofs_under_way = 4;

/// After a restart the nodes come back one by one, and the first should not get every shard.
constexpr Seconds gathering_time{2};
constexpr Seconds look_for_nodes_every{0.5};

/// For each priority. An answer waits on its node's books for the rest of its proof, and a node with 2,048
/// such gets no more work, so the four priorities together must stay below that. It also bounds the witnesses
/// on disk.
std::size_t most_pieces(std::size_t nodes) { return std::clamp<std::size_t>(32 * nodes, 32, 440); }

}  // namespace

bool Sharder::take_job(const std::shared_ptr<const OpenJob>& job, std::span<const std::uint32_t> settled,
                       TimePoint now) {
  if (!job->sharding) return false;
  const Sharding& terms = *job->sharding;
  const auto proofs = static_cast<std::uint32_t>(job->spec.partitions - settled.size());
  const std::uint32_t count =
      terms.count > 0 ? terms.count : planner_.choose_count(job->spec.circuit, terms, proofs, now);
  if (count == 1) return false;
  Job& taken = enter(job, count);
  for (std::uint32_t partition = 0; partition < job->spec.partitions; ++partition) {
    if (!std::ranges::binary_search(settled, partition)) taken.waiting.push_back(partition);
  }
  line_up(taken);
  return true;
}

bool Sharder::take_oversized(const std::shared_ptr<const OpenJob>& job, std::uint32_t partition,
                             TimePoint now) {
  const std::uint32_t count = job->sharding ? planner_.count_for_oversized(job->spec.circuit, now) : 1;
  if (count == 1) return false;
  Job& taken = enter(job, count);
  taken.waiting.push_back(partition);
  line_up(taken);
  return true;
}

Sharder::Job& Sharder::enter(const std::shared_ptr<const OpenJob>& job, std::uint32_t count) {
  if (const auto deadline = job->spec.deadline) deadlines_.emplace(*deadline, job->spec.id);
  return jobs_.try_emplace(job->spec.id, job, count).first->second;
}

void Sharder::line_up(Job& job) {
  if (job.waiting.empty() || job.proofs.size() >= proofs_under_way || std::exchange(job.in_line, true))
    return;
  level_of(job).line.push_back(job.open->spec.id);
}

void Sharder::cancel_job(JobId job, TimePoint now) {
  auto entry = jobs_.extract(job);
  if (!entry) return;
  Job& ended = entry.mapped();
  for (auto& [partition, proof] : ended.proofs) proof.close(now);
  level_of(ended).pieces -= ended.proofs.size() * (ended.count + 1);
  deadlines_.erase({ended.open->spec.deadline.value_or(now), job});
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
  if (!result) {
    changed_.insert(partition);
    return;
  }
  news_.settled.push_back(*result);
  proof.close(now);
  Job& job = jobs_.at(partition.job);
  job.proofs.erase(partition.index);
  level_of(job).pieces -= job.count + 1;
  untidy_ = true;
  line_up(job);
  if (job.waiting.empty() && job.proofs.empty()) cancel_job(partition.job, now);
}

void Sharder::start_proof(Job& job, TimePoint now) {
  const OpenJob& open = *job.open;
  const CircuitId circuit = open.spec.circuit;
  Plan plan = parked_.contains(circuit) ? Plan{}
                                        : planner_.plan(circuit, open.sharding.value_or(Sharding{}),
                                                        job.count, job.waiting.size(), now);
  if (plan.empty()) {
    parked_[circuit].jobs.push_back(open.spec.id);
    return;
  }
  const std::uint32_t partition = job.waiting.front();
  job.waiting.pop_front();
  job.proofs.try_emplace(partition, pieces_, job.open, partition, std::move(plan), now);
  level_of(job).pieces += job.count + 1;
  job.in_line = false;
  line_up(job);
}

void Sharder::unpark(TimePoint now) {
  for (auto next = parked_.begin(); next != parked_.end();) {
    auto& [circuit, parked] = *next++;
    if (now < parked.next_look) continue;
    std::erase_if(parked.jobs, [this](JobId id) { return !jobs_.contains(id); });
    if (!parked.has_node && !parked.jobs.empty()) {
      parked.has_node = planner_.has_node(circuit, now);
      parked.next_look = now + (parked.has_node ? gathering_time : look_for_nodes_every);
      continue;
    }
    for (const JobId id : parked.jobs) level_of(jobs_.at(id)).line.push_back(id);
    parked_.erase(CircuitId{circuit});
  }
}

void Sharder::step(std::size_t nodes, TimePoint now) {
  while (!deadlines_.empty() && deadlines_.begin()->first <= now)
    cancel_job(news_.expired.emplace_back(deadlines_.begin()->second), now);
  unpark(now);
  for (Level& level : levels_) {
    while (!level.line.empty() && level.pieces < most_pieces(nodes)) {
      const auto job = jobs_.find(level.line.front());
      level.line.pop_front();
      if (job != jobs_.end()) start_proof(job->second, now);
    }
  }
  std::erase_if(changed_, [&](PartitionId partition) {
    ShardedProof* proof = find_proof(partition);
    if (proof == nullptr) return true;
    if (proof->is_postponed(now)) return false;
    if (auto tally = proof->take_tally(++tickets_)) news_.tallies.push_back(*std::move(tally));
    return true;
  });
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
