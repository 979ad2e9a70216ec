#pragma once

#include "coordinator/ledger/job_book.hpp"

namespace proofmill {

/// Answers with the Output of a job that is done.
void join_results(LedgerContext& context, JobBook& jobs, JobId job, const rpc::Reply& reply);

}  // namespace proofmill
