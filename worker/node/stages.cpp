#include "worker/node/stages.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace proofmill {

void synthesise(const SynthesisOrder& order, Cargo& cargo) {
  bool lent = false;
  const auto lend = [&](std::size_t bytes) {
    if (std::exchange(lent, true)) throw environment_error("a synthesis asked for a second buffer");
    if (bytes > order.most_bytes) {
      throw environment_error("a synthesis asked for " + format_bytes(bytes) + ", and had reserved " +
                              format_bytes(order.most_bytes));
    }
    if (cargo.buffer.bytes < std::max<std::size_t>(bytes, 1)) {
      cargo.buffer = {};
      cargo.buffer = order.maker->make(std::max(bytes, order.usual_bytes));
      cargo.warm_up = order.maker->pins();
    }
    cargo.lent_bytes = bytes;
    return cargo.buffer.lent;
  };

  cargo.start = steady_now();
  try {
    Synthesised made = order.input->synthesise({lend, order.stop, order.takes_outline});
    cargo.witness = std::move(made.witness);
    cargo.warm_up |= made.warm_up;
  } catch (...) {
    cargo.failure = input_failure();
    if (cargo.failure->ending == Ending::failed) cargo.fault = order.maker->engine().fault();
  }
  cargo.end = steady_now();
}

void prove(const ProofOrder& order, Cargo& cargo) {
  const Witness witness = std::exchange(cargo.witness, {});
  cargo.start = steady_now();
  try {
    cargo.proved = order.urgent ? order.prover->prove_urgently(witness) : order.prover->prove(witness);
    cargo.end = steady_now();
    if (const auto* packed = std::get_if<PackedWitness>(&witness))
      cargo.signals = packed->public_signals(order.public_signals);
    if (const auto* outlined = std::get_if<OutlinedWitness>(&witness)) cargo.signals = outlined->signals;
    cargo.witness_bytes = std::visit([](const auto& typed) { return typed.bytes().size(); }, witness);
  } catch (...) {
    cargo.failure = input_failure();
    if (cargo.failure->ending == Ending::failed) cargo.fault = order.engine->fault();
  }
}

}  // namespace proofmill
