#include "coordinator/audit.hpp"

#include <spdlog/spdlog.h>

#include "base/stopwatch.hpp"

namespace proofmill {
namespace {

/// A larger batch saves next to nothing, and makes its first proof wait.
constexpr std::size_t max_batch = 256;

/// Whether its proof is still to be checked.
bool hold_to_request(Audit& audit) {
  try {
    Expectation expected = audit.job->expect(audit.result.partition.index);
    if (expected.input && *expected.input != audit.input) audit.fault = "it was made from another input";
    if (expected.signals) audit.result.signals = std::move(*expected.signals);
  } catch (...) {
    const Error error = current_error();
    // With its input gone, the rerun fails to fetch it, and so ends the partition with that cause.
    if (error.kind() == ErrorKind::environment) {
      audit.trouble = error;
      spdlog::warn("a proof of job {} waits to be checked: {}", audit.job->name, error.what());
    } else {
      audit.fault = error.what();
    }
  }
  return !audit.fault && !audit.trouble;
}

}  // namespace

std::vector<Audit> take_batch(std::deque<Audit>& waiting) {
  const Verifier* const verifier = waiting.front().job->verifier.get();
  std::vector<Audit> batch;
  std::vector<Audit> others;
  for (; !waiting.empty() && batch.size() + others.size() < max_batch; waiting.pop_front())
    (waiting.front().job->verifier.get() == verifier ? batch : others).push_back(std::move(waiting.front()));
  waiting.insert(waiting.begin(), std::make_move_iterator(others.begin()),
                 std::make_move_iterator(others.end()));
  return batch;
}

void verify_batch(std::vector<Audit>& batch) {
  const Stopwatch watch;
  std::vector<Audit*> checked;
  std::vector<Claim> claims;
  for (Audit& audit : batch) {
    if (!hold_to_request(audit)) continue;
    checked.push_back(&audit);
    claims.push_back({audit.result.signals, audit.result.proof});
  }
  auto faults = batch.front().job->verifier->find_faults(claims);
  const double ms = watch.elapsed_ms() / static_cast<double>(batch.size());
  for (std::size_t i = 0; i < checked.size(); ++i) {
    checked[i]->fault = std::move(faults[i]);
    checked[i]->result.trace.phases.push_back({"verify", ms});
  }
}

}  // namespace proofmill
