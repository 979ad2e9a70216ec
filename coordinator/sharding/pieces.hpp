#pragma once

#include <map>

#include "coordinator/sharding/planner.hpp"
#include "coordinator/sharding/tally.hpp"

namespace proofmill::sharding {

/// One task towards one proof. To the scheduler it is a job of one partition, on a circuit of its own, so it
/// is leased, paced and rerun as any other is.
struct Piece {
  JobId id{};
  ShardTask task;
  std::vector<Answer> answers;

  /// Whether it has an answer that the scheduler waits for a verdict on.
  [[nodiscard]] bool is_answered() const {
    return std::ranges::any_of(answers, [](const Answer& answer) { return !answer.accused; });
  }
};

/// The open pieces, and the circuits that they add to the scheduler.
class Pieces {
 public:
  struct Entry {
    std::shared_ptr<const OpenJob> job;
    PartitionId proof;
  };

  Pieces(Scheduler& scheduler, std::uint64_t first_number)
      : scheduler_(scheduler), next_number_(first_number) {}

  /// Throws if the witness is not there.
  [[nodiscard]] Piece open(const OpenJob& whole, std::uint32_t partition, const ShardTask& task,
                           std::optional<NodeId> host, const std::optional<SharedWitness>& witness,
                           TimePoint now);

  /// Withdraws its attempts, and blames nobody for them.
  void close(const Piece& piece, TimePoint now);

  /// Has it run again, on another node if there is one. A repeat fails it.
  void accuse(Piece& piece, const std::string& fault, TimePoint now,
              std::optional<AttemptId> only = std::nullopt);

  /// A ready node that has not answered it.
  [[nodiscard]] std::optional<NodeId> find_untried(const Piece& piece, TimePoint now) const;

  /// Closes it, and quarantines the nodes whose answers were not this one.
  void vindicate(const Piece& piece, const Answer& right, TimePoint now);

  [[nodiscard]] const Entry* find(JobId id) const;

  /// Removes the circuits that no piece uses and no plan names, and returns them.
  [[nodiscard]] std::vector<CircuitId> collect(const Planner& planner);

  [[nodiscard]] std::map<CircuitId, std::pair<CircuitId, groth16::Share>> slices() const;

 private:
  struct Circuit {
    CircuitId whole{};
    ShardTask task;
    std::size_t pieces = 0;
  };

  Scheduler& scheduler_;
  std::uint64_t next_number_;
  std::map<JobId, Entry> open_;
  std::map<CircuitId, Circuit> circuits_;
};

}  // namespace proofmill::sharding
