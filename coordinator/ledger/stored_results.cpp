#include "coordinator/ledger/stored_results.hpp"

#include <fmt/core.h>

#include <algorithm>

// Macros, since statements are literals. The checksum also covers what the job lends to its results: the
// curve that they are read on, and in the first of them what joins them.
#define PROOFMILL_CHECKSUM                                                                      \
  "checksum(job, turn, partition, place, input, node, proof, signals, exit_code, error, hint, " \
  "(SELECT curve FROM jobs WHERE id = results.job), "                                           \
  "iif(turn = 0, (SELECT closing FROM closings WHERE closings.job = results.job), NULL))"
#define PROOFMILL_IS_WHOLE "checksum IS " PROOFMILL_CHECKSUM
#define PROOFMILL_SELECT_RESULTS                                                                 \
  "SELECT place, input, node, proof, signals, exit_code, error, hint, turn, " PROOFMILL_IS_WHOLE \
  " FROM results "

namespace proofmill {

Rows results_after(Database& database, JobId job, std::uint64_t seen, bool with_proofs) {
  if (with_proofs)
    return database.query(PROOFMILL_SELECT_RESULTS "WHERE job = ? AND turn >= ? ORDER BY turn", job, seen);
  return database.query(
      "SELECT place, input, node, NULL, NULL, exit_code, error, hint, turn, "
      "iif(error IS NULL, 1, " PROOFMILL_IS_WHOLE ") FROM results WHERE job = ? AND turn >= ? ORDER BY turn",
      job, seen);
}

Rows results_by_partition(Database& database, JobId job) {
  return database.query(PROOFMILL_SELECT_RESULTS "WHERE job = ? ORDER BY partition", job);
}

Rows result_of_input(Database& database, JobId job, std::int64_t place, bool is_renumbered) {
  // This search reads all of the job's results, so it is made only where it can find more.
  if (is_renumbered)
    return database.query(PROOFMILL_SELECT_RESULTS "WHERE job = ? AND place = ? LIMIT 1", job, place);
  return database.query(PROOFMILL_SELECT_RESULTS "WHERE job = ? AND partition = ?", job, place);
}

PartitionResult read_result(const Rows& row) {
  if (!row.number<bool>(9)) throw DamagedResult(row.number<std::uint32_t>(8));
  const Bytes signals = row.bytes(4);
  PartitionResult result{row.number<std::uint32_t>(0), row.text(1), row.text(2), row.bytes(3),
                         PublicSignals(signals.size() / sizeof(U256))};
  std::copy_n(signals.begin(), result.signals.size() * sizeof(U256),
              std::as_writable_bytes(std::span(result.signals)).begin());
  if (!row.is_null(6)) result.error.emplace(row.number<ErrorKind>(5), row.text(6), row.text(7));
  return result;
}

std::optional<std::uint64_t> history_of(Database& database, JobId job, std::uint64_t count) {
  Rows row = database.query("SELECT history FROM results WHERE job = ? AND turn = ? - 1", job, count);
  return row.next() ? std::optional(row.number<std::uint64_t>(0)) : std::nullopt;
}

std::string request_hash_of(Database& database, JobId job) {
  Rows row = database.query("SELECT checksum(content, key_hash, verifying_hash) FROM jobs WHERE id = ?", job);
  return row.next() ? fmt::format("{:016x}", row.number<std::uint64_t>(0)) : "";
}

std::optional<std::string> find_job_with_damaged_result(Database& database) {
  Rows row = database.query(
      "SELECT (SELECT name FROM jobs WHERE id = results.job) FROM results WHERE NOT (" PROOFMILL_IS_WHOLE
      ") LIMIT 1");
  return row.next() ? std::optional(row.text(0)) : std::nullopt;
}

void seal_result(Database& database, JobId job, std::uint32_t turn) {
  database.run("UPDATE results SET checksum = " PROOFMILL_CHECKSUM
               ", history = checksum(job, partition, error, "
               "(SELECT history FROM results AS earlier WHERE earlier.job = ?1 AND earlier.turn = ?2 - 1)) "
               "WHERE job = ?1 AND turn = ?2",
               job, turn);
}

void seal_all_results(Database& database) {
  for (Rows jobs = database.query("SELECT id, done + failed FROM jobs"); jobs.next();) {
    for (std::uint32_t turn = 0; turn < jobs.number<std::uint32_t>(1); ++turn)
      seal_result(database, jobs.number<JobId>(0), turn);
  }
}

int fail_damaged_results(Database& database, JobId job) {
  const int count = database.run(
      "UPDATE results SET proof = NULL, signals = NULL, exit_code = ?, error = ?, hint = 'submit it again', "
      "checksum = NULL WHERE job = ? AND NOT (" PROOFMILL_IS_WHOLE ")",
      ErrorKind::environment, std::string_view("its result was damaged on the coordinator's disk"), job);
  if (count == 0) return 0;
  database.run("UPDATE results SET checksum = " PROOFMILL_CHECKSUM " WHERE job = ? AND checksum IS NULL",
               job);
  database.run(
      "UPDATE jobs SET state = iif(state = ?2, ?3, state), (done, failed) = "
      "(SELECT count(*) - count(error), count(error) FROM results WHERE job = ?1) WHERE id = ?1",
      job, JobState::done, JobState::failed);
  return count;
}

}  // namespace proofmill
