#include "coordinator/verification.hpp"

#include "base/stopwatch.hpp"

namespace proofmill {

Outcome verify_result(const Verifier& verifier, const std::optional<PublicSignals>& signals,
                      AttemptResult result) {
  return capture([&] {
    if (result.error) throw Error(*result.error);
    Verified proved{std::move(result.proof), signals.value_or(result.signals),
                    std::move(result.trace.phases)};
    const Stopwatch watch;
    if (const auto fault = verifier.find_fault(proved.signals, proved.proof)) {
      throw Error(ErrorKind::rejected, "the proof is not valid: " + *fault);
    }
    proved.phases.push_back({"verify", watch.elapsed_ms()});
    return proved;
  });
}

}  // namespace proofmill
