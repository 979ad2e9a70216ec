#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "coordinator/turns.hpp"
#include "proofs/outcome.hpp"
#include "proofs/witness_source.hpp"

namespace proofmill {

struct JobInput {
  std::shared_ptr<const WitnessSource> source;
  std::optional<PublicSignals> signals;  ///< What the proof must hold for, unless only synthesis can tell.
};

/// A request: one partition for each input.
struct Job {
  CircuitId circuit;
  std::vector<JobInput> inputs;
};

/// The open jobs, and the final result of each partition that has one.
class JobBook {
 public:
  /// Throws if the job has no inputs.
  JobId open(Job job);

  [[nodiscard]] const Job& job(JobId id) const { return entries_.at(id).job; }

  /// Records a partition's result, unless it has one. With the last of a job's, returns them all in the
  /// inputs' order and lets go of the inputs, which are secret.
  std::optional<std::vector<Outcome>> settle(PartitionId partition, Outcome outcome);

 private:
  struct Entry {
    Job job;
    std::map<std::uint32_t, Outcome> outcomes;
  };

  std::map<JobId, Entry> entries_;
  std::uint64_t opened_ = 0;
};

}  // namespace proofmill
