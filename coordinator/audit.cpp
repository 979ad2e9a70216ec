#include "coordinator/audit.hpp"

#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "coordinator/expectation.hpp"

namespace proofmill {
namespace {

/// A larger batch saves next to nothing, and makes its first proof wait.
constexpr std::size_t max_batch = 256;

/// Inside a `catch`, when the request could not be read.
void note_unread(Audit& audit) {
  const Error error = current_error();
  // With its input gone, the rerun fails to fetch it, and so ends the partition with that cause.
  if (error.kind() == ErrorKind::environment) {
    audit.trouble = error;
    log_at(LogLevel::warning, {audit.job->name, audit.result.partition.index},
           "a proof of job {} waits to be checked: {}", audit.job->name, error.what());
  } else {
    audit.fault = error.what();
  }
}

/// Nothing unless its proof is still to be checked.
std::optional<Claim> hold_to_request(Audit& audit) {
  try {
    Expectation expected = audit.job->expect(audit.result.partition.index);
    if (expected.signals) audit.result.signals = std::move(*expected.signals);
    audit.fault = find_mismatch(expected, audit.input, audit.result.signals);
    if (!audit.fault) return Claim{audit.result.signals, audit.result.proof, std::move(expected.read_input)};
  } catch (...) {
    note_unread(audit);
  }
  return std::nullopt;
}

/// A verifier that reads the input may fail to, and that must say nothing of the batch's other proofs.
void verify_alone(Audit& audit, const Claim& claim) {
  try {
    audit.fault = audit.job->verifier->find_faults({&claim, 1}).at(0);
  } catch (...) {
    note_unread(audit);
  }
}

/// A damaged key fails a proof just as a wrong witness does.
void examine_key(Audit& audit) {
  try {
    audit.job->examine_key();
  } catch (...) {
    note_unread(audit);
  }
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
    auto claim = hold_to_request(audit);
    if (claim && claim->read_input) {
      verify_alone(audit, *claim);
    } else if (claim) {
      checked.push_back(&audit);
      claims.push_back(*std::move(claim));
    }
  }
  auto faults = batch.front().job->verifier->find_faults(claims);
  for (std::size_t i = 0; i < checked.size(); ++i) checked[i]->fault = std::move(faults[i]);
  const double ms = watch.elapsed_ms() / static_cast<double>(batch.size());
  for (Audit* audit : checked) {
    if (audit->fault) examine_key(*audit);
  }
  for (Audit& audit : batch) {
    if (!audit.trouble) audit.result.trace.phases.push_back({"verify", ms});
  }
}

}  // namespace proofmill
