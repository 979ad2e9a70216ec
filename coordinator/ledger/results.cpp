#include "coordinator/ledger/results.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "coordinator/ledger/stored_results.hpp"
#include "protocol/size_limits.hpp"

namespace proofmill {
namespace {

Output read_output(Database& database, JobId job, const ProofSystems& systems) {
  // While this row is open, the job cannot expire under the query that follows.
  Rows row = database.query(
      "SELECT system, closing, (SELECT sum(length(proof)) FROM results WHERE results.job = id), partitions "
      "FROM jobs "
      "LEFT JOIN closings ON closings.job = id WHERE id = ? AND state = ?",
      job, JobState::done);
  if (!row.next())
    throw bad_input("the job is not done, so it has no output", "`proofmill jobs JOB` shows its state");
  if (row.number<std::uint64_t>(2) > max_joined_bytes) {
    throw bad_input(fmt::format("the job's proofs take {}, and an output holds at most {}",
                                format_bytes(row.number<std::uint64_t>(2)), format_bytes(max_joined_bytes)),
                    "split the request into several jobs");
  }
  std::vector<PartitionResult> results;
  for (Rows rows = results_by_partition(database, job); rows.next();) results.push_back(read_result(rows));
  if (results.size() != row.number<std::size_t>(3))
    throw environment_error("the coordinator's journal has lost some of the job's results",
                            "submit it again");
  Output output = require_system(systems, row.number<System>(0)).join(row.bytes(1), results);
  output.request_hash = request_hash_of(database, job);
  return output;
}

}  // namespace

// The proofs are read beside the ledger: they would hold it up, and requests that wait must hold none.
void join_results(LedgerContext& context, JobBook& jobs, JobId job, const rpc::Reply& reply) {
  context.side_work.run(
      jobs.rank_of(job), reply, [&options = context.options, &jobs, job, reply]() -> SideWork::Sequel {
        Database database(options.state_folder + "/journal.sqlite");
        try {
          reply(read_output(database, job, options.systems));
          return nullptr;
        } catch (const DamagedResult& damage) {
          return
              [&jobs, job, reply, damage] { jobs.fail_damaged(job, reply, [=] { reply(Error(damage)); }); };
        }
      });
}

}  // namespace proofmill
