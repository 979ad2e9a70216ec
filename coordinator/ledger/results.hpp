#pragma once

#include "coordinator/ledger/context.hpp"

namespace proofmill {

/// A row of `place, input, node, proof, signals, exit_code, error, hint` of the table of results.
[[nodiscard]] PartitionResult read_result(const Rows& row);

/// Answers with the Output of a job that is done.
void join_results(LedgerContext& context, JobId job, const rpc::Reply& reply);

}  // namespace proofmill
