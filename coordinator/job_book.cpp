#include "coordinator/job_book.hpp"

namespace proofmill {

JobId JobBook::open(Job job) {
  if (job.inputs.empty()) throw bad_input("a job needs at least one input");
  const JobId id{opened_++};
  entries_.emplace(id, Entry{std::move(job), {}});
  return id;
}

std::optional<std::vector<Outcome>> JobBook::settle(PartitionId partition, Outcome outcome) {
  const auto found = entries_.find(partition.job);
  if (found == entries_.end()) return std::nullopt;
  Entry& entry = found->second;
  entry.outcomes.emplace(partition.index, std::move(outcome));
  if (entry.outcomes.size() < entry.job.inputs.size()) return std::nullopt;

  std::vector<Outcome> outcomes;
  outcomes.reserve(entry.outcomes.size());
  for (auto& [index, settled] : entry.outcomes) outcomes.push_back(std::move(settled));
  entries_.erase(found);
  return outcomes;
}

}  // namespace proofmill
