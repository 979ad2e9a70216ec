#include "coordinator/verification.hpp"

#include "base/stopwatch.hpp"

namespace proofmill {

Outcome verify_result(const Verifier& verifier, const WitnessSource& input, Outcome result) {
  return capture([&] {
    Proved proved = unwrap(std::move(result));
    const Stopwatch watch;
    if (const auto fault = verifier.find_fault(input.public_signals(), proved.proof)) {
      throw Error(ErrorKind::rejected, "the proof is not valid: " + *fault);
    }
    proved.phases.push_back({"verify", watch.elapsed_ms()});
    return proved;
  });
}

}  // namespace proofmill
