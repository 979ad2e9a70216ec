#include "coordinator/turns.hpp"

#include <algorithm>

namespace proofmill {

NodeId Turns::add_node(unsigned slots) {
  free_slots_.push_back(slots);
  return static_cast<NodeId>(free_slots_.size() - 1);
}

void Turns::add_job(JobId job, std::uint32_t partitions) {
  if (partitions > 0) waiting_.push_back({{job, 0}, partitions});
}

std::vector<Turn> Turns::dispatch() {
  std::vector<Turn> assignments;
  while (!waiting_.empty()) {
    const auto node = std::ranges::max_element(free_slots_);
    if (node == free_slots_.end() || *node == 0) break;
    --*node;
    WaitingJob job = waiting_.front();
    waiting_.pop_front();
    const Turn assignment{AttemptId{attempts_++}, static_cast<NodeId>(node - free_slots_.begin()), job.next};
    running_.emplace(assignment.attempt, assignment);
    assignments.push_back(assignment);
    if (++job.next.index < job.partitions) waiting_.push_back(job);
  }
  return assignments;
}

std::optional<PartitionId> Turns::end_attempt(AttemptId attempt) {
  const auto ended = running_.extract(attempt);
  if (!ended) return std::nullopt;
  ++free_slots_[static_cast<std::size_t>(ended.mapped().node)];
  return ended.mapped().partition;
}

}  // namespace proofmill
