#include "coordinator/scheduling/job_queue.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace proofmill::scheduling {
namespace {

JobQueue::Exceptions& exceptions_of(JobQueue::Job& job) {
  if (!job.exceptions) job.exceptions = std::make_unique<JobQueue::Exceptions>();
  return *job.exceptions;
}

std::uint32_t next_index(JobQueue::Job& job) {
  if (!job.exceptions) return job.cursor++;
  auto& [returned, gone] = *job.exceptions;
  if (!returned.empty()) return returned.extract(returned.begin()).value();
  for (; !gone.empty() && gone.back() == job.cursor; ++job.cursor) gone.pop_back();
  return job.cursor++;
}

/// Whether the index was waiting.
bool strike_out(JobQueue::Job& job, std::uint32_t index) {
  if (index >= job.spec.partitions) return false;
  if (index < job.cursor) return job.exceptions && job.exceptions->returned.erase(index) > 0;
  std::vector<std::uint32_t>& gone = exceptions_of(job).gone;
  const auto place = std::ranges::lower_bound(gone, index, std::greater{});
  if (place != gone.end() && *place == index) return false;
  gone.insert(place, index);
  return true;
}

}  // namespace

void JobQueue::add(const JobSpec& spec, std::span<const std::uint32_t> settled, TimePoint now) {
  std::vector<std::uint32_t> gone(settled.begin(), settled.end());
  std::erase_if(gone, [&](std::uint32_t index) { return index >= spec.partitions; });
  std::ranges::sort(gone, std::greater{});
  gone.erase(std::ranges::unique(gone).begin(), gone.end());
  const auto open = static_cast<std::uint32_t>(spec.partitions - gone.size());
  if (open == 0 || jobs_.contains(spec.id)) return;

  const auto job =
      parked_.insert(parked_.end(), {.spec = spec, .level = spec.priority, .waiting = open, .open = open});
  if (!gone.empty()) exceptions_of(*job).gone = std::move(gone);
  jobs_.emplace(spec.id, job);
  if (spec.deadline) deadlines_.emplace(*spec.deadline, spec.id);
  line_up(job, now);
}

void JobQueue::remove(JobId id) {
  const auto entry = jobs_.extract(id);
  if (entry.empty()) return;
  const auto job = entry.mapped();
  if (const auto deadline = job->spec.deadline) deadlines_.erase({*deadline, id});
  park(job);
  parked_.erase(job);
}

JobQueue::Job* JobQueue::find(JobId id) const {
  const auto entry = jobs_.find(id);
  return entry == jobs_.end() ? nullptr : &*entry->second;
}

std::uint64_t JobQueue::waiting_from(CircuitId circuit, Priority level) const {
  std::uint64_t count = 0;
  for (const Lines& lines : std::span(lines_).subspan(rank(level))) {
    if (const auto line = lines.find(circuit); line != lines.end()) count += line->second.partitions;
  }
  return count;
}

bool JobQueue::waits_above(CircuitId circuit, Priority level) const {
  return std::ranges::any_of(std::span(lines_).subspan(rank(level) + 1),
                             [&](const Lines& lines) { return lines.contains(circuit); });
}

PartitionId JobQueue::take(CircuitId circuit, Priority level, TimePoint now) {
  Line& line = lines_[rank(level)].at(circuit);
  wait_orders_[rank(level)].erase({std::exchange(line.served, now), circuit});
  wait_orders_[rank(level)].emplace(now, circuit);
  const auto job = line.jobs.begin();
  park(job);
  --job->waiting;
  // Once those that held it back are gone, it would only hold back its own equals.
  if (!has_rivals(level)) job->level = job->spec.priority;
  line_up(job, now);
  return {job->spec.id, next_index(*job)};
}

bool JobQueue::claim(PartitionId partition) {
  const auto entry = jobs_.find(partition.job);
  if (entry == jobs_.end() || !strike_out(*entry->second, partition.index)) return false;
  const auto job = entry->second;
  if (job->waiting == 1) {
    park(job);
  } else {
    --lines_[rank(job->level)].at(job->spec.circuit).partitions;
  }
  --job->waiting;
  return true;
}

void JobQueue::put_back(PartitionId partition, TimePoint now) {
  const auto job = jobs_.at(partition.job);
  Exceptions& exceptions = exceptions_of(*job);
  if (partition.index < job->cursor) {
    exceptions.returned.insert(partition.index);
  } else {
    std::erase(exceptions.gone, partition.index);
  }
  if (++job->waiting > 1) {
    ++lines_[rank(job->level)].at(job->spec.circuit).partitions;
    return;
  }
  line_up(job, now);
  // It has waited its turn once already.
  std::list<Job>& line = lines_[rank(job->level)].at(job->spec.circuit).jobs;
  job->since = line.front().since;
  line.splice(line.begin(), line, job);
}

void JobQueue::settle(PartitionId partition) {
  if (--jobs_.at(partition.job)->open == 0) remove(partition.job);
}

void JobQueue::age(Seconds ageing, TimePoint now) {
  for (const auto& [level, above] :
       {std::pair{Priority::normal, Priority::high}, {Priority::low, Priority::normal}}) {
    if (!has_rivals(above)) continue;
    std::vector<Place> starved;
    for (const auto& [served, circuit] : wait_order(level)) {
      if (now - served < ageing) break;
      Line& line = lines_[rank(level)].at(circuit);
      for (auto job = line.jobs.begin(); job != line.jobs.end() && now - job->since >= ageing; ++job) {
        starved.push_back(job);
      }
    }
    for (const Place job : starved) {
      park(job);
      job->level = above;
      line_up(job, now);
    }
  }
}

std::optional<JobId> JobQueue::first_expired(TimePoint now) const {
  if (deadlines_.empty() || deadlines_.begin()->first > now) return std::nullopt;
  return deadlines_.begin()->second;
}

void JobQueue::park(Place job) {
  if (job->waiting == 0) return;
  Lines& lines = lines_[rank(job->level)];
  Line& line = lines.at(job->spec.circuit);
  line.partitions -= job->waiting;
  parked_.splice(parked_.end(), line.jobs, job);
  --lined_up_[rank(job->spec.priority)];
  if (!line.jobs.empty()) return;
  wait_orders_[rank(job->level)].erase({line.served, job->spec.circuit});
  lines.erase(job->spec.circuit);
}

void JobQueue::line_up(Place job, TimePoint now) {
  if (job->waiting == 0) return;
  Line& line = lines_[rank(job->level)][job->spec.circuit];
  if (line.jobs.empty()) {
    line.served = now;
    wait_orders_[rank(job->level)].emplace(now, job->spec.circuit);
  }
  line.partitions += job->waiting;
  line.jobs.splice(line.jobs.end(), parked_, job);
  ++lined_up_[rank(job->spec.priority)];
  job->since = now;
}

bool JobQueue::has_rivals(Priority level) const {
  return std::ranges::any_of(std::span(lined_up_).subspan(rank(level)),
                             [](std::size_t jobs) { return jobs > 0; });
}

}  // namespace proofmill::scheduling
