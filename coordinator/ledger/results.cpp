#include "coordinator/ledger/results.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace proofmill {

PartitionResult read_result(const Rows& row) {
  const Bytes signals = row.bytes(4);
  PartitionResult result{row.number<std::uint32_t>(0), row.text(1), row.text(2), row.bytes(3),
                         PublicSignals(signals.size() / sizeof(U256))};
  std::copy_n(signals.begin(), result.signals.size() * sizeof(U256),
              std::as_writable_bytes(std::span(result.signals)).begin());
  if (!row.is_null(6)) result.error.emplace(row.number<ErrorKind>(5), row.text(6), row.text(7));
  return result;
}

void join_results(LedgerContext& context, JobId job, const rpc::Reply& reply) {
  Rows row = context.database.query(
      "SELECT system, closing, (SELECT sum(length(proof)) FROM results WHERE job = id) FROM jobs WHERE id = "
      "? "
      "AND state = ?",
      job, JobState::done);
  if (!row.next())
    throw bad_input("the job is not done, so it has no output", "`proofmill jobs JOB` shows its state");
  const ProofSystem& system = require_system(context.options.systems, row.number<System>(0));
  if (row.number<std::uint64_t>(2) > max_output_bytes) {
    throw bad_input(fmt::format("the job's proofs take {}, and an output holds at most {}",
                                format_bytes(row.number<std::uint64_t>(2)), format_bytes(max_output_bytes)),
                    "split the request into several jobs");
  }
  std::vector<PartitionResult> results;
  for (Rows rows = context.database.query("SELECT place, input, node, proof, signals, exit_code, error, hint "
                                          "FROM results WHERE job = ? ORDER BY partition",
                                          job);
       rows.next();)
    results.push_back(read_result(rows));
  context.side_work.run(reply, [&system, reply, closing = row.bytes(1), results = std::move(results)] {
    reply(system.join(closing, results));
    return nullptr;
  });
}

}  // namespace proofmill
