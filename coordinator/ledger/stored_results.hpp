#pragma once

// The journal's table of results. SQLite does not notice a changed bit in a value, so each row has a
// checksum, and none is read without it.

#include "coordinator/ledger/database.hpp"
#include "protocol/requests.hpp"

namespace proofmill {

/// A result does not match its checksum. `fail_damaged_results` makes its job readable again.
class DamagedResult : public Error {
 public:
  explicit DamagedResult(std::uint32_t turn)
      : Error(ErrorKind::environment, "one of the job's results was damaged on the coordinator's disk",
              "it counts as failed, so submit its input again"),
        turn_(turn) {}

  /// How many of the job's results came before it.
  [[nodiscard]] std::uint32_t turn() const { return turn_; }

 private:
  std::uint32_t turn_;
};

// Queries whose rows are for `read_result`.

/// In the order of their ending, after the first `seen`.
[[nodiscard]] Rows results_after(Database& database, JobId job, std::uint64_t seen, bool with_proofs);
[[nodiscard]] Rows results_by_partition(Database& database, JobId job);

/// At most one. In a job that `is_renumbered`, an input's place may differ from its partition.
[[nodiscard]] Rows result_of_input(Database& database, JobId job, std::int64_t place, bool is_renumbered);

/// Throws DamagedResult.
[[nodiscard]] PartitionResult read_result(const Rows& row);

/// Stands for the job's first `count` results and their order, which differ after a backup is restored.
/// Nothing if it has fewer, or `count` is zero.
[[nodiscard]] std::optional<std::uint64_t> history_of(Database& database, JobId job, std::uint64_t count);

/// JobNews::request_hash. Empty if there is no such job.
[[nodiscard]] std::string request_hash_of(Database& database, JobId job);

/// The name of one such job.
[[nodiscard]] std::optional<std::string> find_job_with_damaged_result(Database& database);

// Inside a change.

/// Gives a new row its checksum.
void seal_result(Database& database, JobId job, std::uint32_t turn);

/// For a journal from before rows had checksums.
void seal_all_results(Database& database);

/// Turns the job's damaged results into failures, which fail a job that was done. Returns their number.
int fail_damaged_results(Database& database, JobId job);

}  // namespace proofmill
