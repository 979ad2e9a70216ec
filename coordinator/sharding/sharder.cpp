#include "coordinator/sharding/sharder.hpp"

namespace proofmill::sharding {
namespace {

/// How many proofs of one job run at once. With several, the cards have work while other proofs are being
/// synthesised, sent or verified.
constexpr std::size_t proofs_under_way = 4;

/// How long a parked job waits after its first node has joined. After a restart the nodes come back one by
/// one, and the first should not get every shard.
constexpr Seconds gathering_time{2};
constexpr Seconds look_for_nodes_every{0.5};

/// The most open subtasks of one priority. An answer is not judged until its whole proof is, and the
/// scheduler gives no work to a node with 2,048 unjudged answers, so the four priorities together must stay
/// below that. The limit also bounds the witnesses on disk.
std::size_t max_subtasks(std::size_t nodes) { return std::clamp<std::size_t>(32 * nodes, 32, 440); }

}  // namespace

bool Sharder::take_job(const std::shared_ptr<const OpenJob>& job, std::span<const std::uint32_t> settled,
                       TimePoint now) {
  if (!job->sharding) return false;
  const Sharding& sharding = *job->sharding;
  const auto proofs = static_cast<std::uint32_t>(job->spec.partitions - settled.size());
  const std::uint32_t count =
      sharding.count > 0 ? sharding.count : planner_.choose_count(job->spec.circuit, sharding, proofs, now);
  if (count == 1) return false;
  Job& taken = enter(job, count);
  for (std::uint32_t partition = 0; partition < job->spec.partitions; ++partition) {
    if (!std::ranges::binary_search(settled, partition)) taken.waiting.push_back(partition);
  }
  enqueue(taken);
  return true;
}

bool Sharder::take_oversized(const std::shared_ptr<const OpenJob>& job, std::uint32_t partition,
                             TimePoint now) {
  const std::uint32_t count = job->sharding ? planner_.count_for_oversized(job->spec.circuit, now) : 1;
  if (count == 1) return false;
  Job& taken = enter(job, count);
  taken.waiting.push_back(partition);
  enqueue(taken);
  return true;
}

Sharder::Job& Sharder::enter(const std::shared_ptr<const OpenJob>& job, std::uint32_t count) {
  if (const auto deadline = job->spec.deadline) deadlines_.emplace(*deadline, job->spec.id);
  return jobs_.try_emplace(job->spec.id, job, count).first->second;
}

Sharder::OwnerJobs* Sharder::PriorityLevel::next_owner() {
  std::erase_if(owners,
                [](const auto& entry) { return entry.second.queue.empty() && entry.second.subtasks == 0; });
  const auto load = [](const OwnerJobs& owner) { return static_cast<double>(owner.subtasks) / owner.weight; };
  OwnerJobs* next = nullptr;
  for (auto& [id, owner] : owners) {
    if (!owner.queue.empty() && (next == nullptr || load(owner) < load(*next))) next = &owner;
  }
  return next;
}

void Sharder::release_subtasks(const Job& job, std::size_t proofs) {
  level_of(job).subtasks -= proofs * (job.count + 1);
  owner_of(job).subtasks -= proofs * (job.count + 1);
}

void Sharder::enqueue(Job& job) {
  if (job.waiting.empty() || job.proofs.size() >= proofs_under_way || std::exchange(job.is_queued, true))
    return;
  owner_of(job).queue.push_back(job.open->spec.id);
}

void Sharder::cancel_job(JobId job, TimePoint now) {
  auto entry = jobs_.extract(job);
  if (!entry) return;
  Job& ended = entry.mapped();
  for (auto& [partition, proof] : ended.proofs) proof.close(now);
  release_subtasks(ended, ended.proofs.size());
  deadlines_.erase({ended.open->spec.deadline.value_or(now), job});
  may_have_unused_slices_ = true;
}

void Sharder::drop_slices(CircuitId circuit) {
  planner_.forget(circuit);
  may_have_unused_slices_ = true;
}

std::shared_ptr<const OpenJob> Sharder::find_subtask(JobId subtask) const {
  const Subtasks::Entry* entry = subtasks_.find(subtask);
  return entry != nullptr ? entry->job : nullptr;
}

std::optional<JobId> Sharder::whole_job_of(JobId subtask) const {
  const Subtasks::Entry* entry = subtasks_.find(subtask);
  return entry != nullptr ? std::optional(entry->proof.job) : std::nullopt;
}

ShardedProof* Sharder::find_proof(PartitionId partition) {
  const auto job = jobs_.find(partition.job);
  if (job == jobs_.end()) return nullptr;
  const auto proof = job->second.proofs.find(partition.index);
  return proof == job->second.proofs.end() ? nullptr : &proof->second;
}

void Sharder::answered(NodeId node, AttemptResult result, const Digest& input, TimePoint now) {
  const Subtasks::Entry* entry = subtasks_.find(result.partition.job);
  if (entry == nullptr) return;
  const PartitionId partition = entry->proof;
  const ShardTask task = find_proof(partition)->answered(
      result.partition.job, {node, result.attempt, std::move(result.proof), std::move(result.signals), input},
      now);
  if (task.kind == ShardTask::Kind::sum) {
    const OpenJob& job = *jobs_.at(partition.job).open;
    planner_.note_time(job.spec.circuit, job.sharding->model, node, task.share,
                       Seconds{result.trace.kernel_ms / 1000});
  }
  after_change(partition, now);
}

void Sharder::subtask_failed(JobId subtask, const Error& cause, TimePoint now) {
  const Subtasks::Entry* entry = subtasks_.find(subtask);
  if (entry == nullptr) return;
  const PartitionId partition = entry->proof;
  find_proof(partition)->subtask_failed(subtask, cause, now);
  after_change(partition, now);
}

void Sharder::search_ended(const SumSearch& search, TimePoint now) {
  ShardedProof* proof = find_proof(search.partition);
  if (proof == nullptr) return;
  proof->search_ended(search, now);
  after_change(search.partition, now);
}

void Sharder::after_change(PartitionId partition, TimePoint now) {
  ShardedProof& proof = *find_proof(partition);
  const std::optional<Settled>& result = proof.result();
  Job& job = jobs_.at(partition.job);
  if (result) {
    events_.settled.push_back(*result);
  } else if (proof.has_different_forms()) {
    planner_.note_different_forms(job.open->spec.circuit);
    job.waiting.push_front(partition.index);
  } else {
    changed_.insert(partition);
    return;
  }
  proof.close(now);
  job.proofs.erase(partition.index);
  release_subtasks(job, 1);
  may_have_unused_slices_ = true;
  enqueue(job);
  if (job.waiting.empty() && job.proofs.empty()) cancel_job(partition.job, now);
}

void Sharder::start_proof(Job& job, TimePoint now) {
  const OpenJob& open = *job.open;
  const CircuitId circuit = open.spec.circuit;
  Plan plan = parked_.contains(circuit)
                  ? Plan{}
                  : planner_.plan(circuit, *open.sharding, job.count, job.waiting.size(), now);
  if (plan.empty()) {
    parked_[circuit].jobs.push_back(open.spec.id);
    return;
  }
  const std::uint32_t partition = job.waiting.front();
  job.waiting.pop_front();
  job.proofs.try_emplace(partition, subtasks_, job.open, partition, std::move(plan), now);
  level_of(job).subtasks += job.count + 1;
  owner_of(job).subtasks += job.count + 1;
  owner_of(job).weight = open.spec.owner.weight;
  job.is_queued = false;
  enqueue(job);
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
    for (const JobId id : parked.jobs) owner_of(jobs_.at(id)).queue.push_back(id);
    parked_.erase(CircuitId{circuit});
  }
}

void Sharder::step(std::size_t nodes, TimePoint now) {
  while (!deadlines_.empty() && deadlines_.begin()->first <= now)
    cancel_job(events_.expired.emplace_back(deadlines_.begin()->second), now);
  unpark(now);
  for (PriorityLevel& level : levels_) {
    while (level.subtasks < max_subtasks(nodes)) {
      OwnerJobs* const owner = level.next_owner();
      if (owner == nullptr) break;
      const auto job = jobs_.find(owner->queue.front());
      owner->queue.pop_front();
      if (job != jobs_.end()) start_proof(job->second, now);
    }
  }
  std::erase_if(changed_, [&](PartitionId partition) {
    ShardedProof* proof = find_proof(partition);
    if (proof == nullptr) return true;
    if (proof->is_postponed(now)) return false;
    if (auto search = proof->take_search(++tickets_)) events_.searches.push_back(*std::move(search));
    return true;
  });
  if (std::exchange(may_have_unused_slices_, false))
    std::ranges::copy(subtasks_.remove_unused_circuits(planner_), std::back_inserter(events_.dropped));
}

std::map<JobId, std::uint32_t> Sharder::running() const {
  std::map<JobId, std::uint32_t> counts;
  for (const auto& [id, job] : jobs_) {
    if (!job.proofs.empty()) counts.emplace(id, job.proofs.size());
  }
  return counts;
}

}  // namespace proofmill::sharding
