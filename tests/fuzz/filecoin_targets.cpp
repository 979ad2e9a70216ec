// A partition's payload, which a worker reads in its own process.

#include "proofs/filecoin/bincode.hpp"
#include "proofs/filecoin/witness/witness.hpp"
#include "tests/fuzz/target.hpp"

namespace proofmill::fuzz {
namespace {

void read_partition(Input input) {
  const filecoin::CircuitEntry& circuit = filecoin::require_circuit("wpost-2k");
  const Witness witness = filecoin::make_witness(circuit, input, {.takes_outline = true});
  require(std::get<OutlinedWitness>(witness).packed_bytes() <= circuit.witness_bytes(),
          "a witness fits the room that its circuit reserves");
}

/// One sector whose values are all zero. An outline's paths are not checked, so it is taken.
Seeds partition_seeds() {
  filecoin::Encoder proof;
  const auto numbers = [&](std::initializer_list<std::uint64_t> values) {
    for (const std::uint64_t value : values) proof.value(value);
  };
  numbers({1, 7, 0, 0, 0, 0, 1, 10});
  for (int path = 0; path < 10; ++path) {
    proof.value(std::uint32_t{0});
    proof.value(std::array<U256, 2>{});
    numbers({2});
    for (int level = 0; level < 2; ++level) {
      proof.list(std::array<U256, 7>{});
      numbers({0});
    }
  }
  proof.value(std::array<U256, 2>{});
  filecoin::Encoder payload;
  payload.value(filecoin::format_version);
  payload.list(std::array<U256, 22>{});
  payload.list(proof.bytes);
  return {payload.bytes};
}

const Targets targets{{"filecoin_partition", 2'000, read_partition, partition_seeds}};

}  // namespace
}  // namespace proofmill::fuzz
