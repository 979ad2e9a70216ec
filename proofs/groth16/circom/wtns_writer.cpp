#include "proofs/groth16/circom/wtns_writer.hpp"

#include <algorithm>

namespace proofmill::circom {

void write_wtns(CurveId curve, const PackedWitness& witness, OutputFile& out) {
  std::string head = "wtns";
  const auto add = [&](const auto& value) {
    head.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  const auto add_section = [&](std::uint32_t id, std::uint64_t bytes) {
    add(id);
    add(bytes);
  };
  add(std::uint32_t{2});  // The version.
  add(std::uint32_t{2});  // The count of sections.
  add_section(1, sizeof(U256) + 2 * sizeof(std::uint32_t));
  add(std::uint32_t{sizeof(U256)});
  add(scalar_prime(curve));
  add(witness.wires());
  add_section(2, witness.wires() * sizeof(U256));
  out.write(head);

  constexpr std::size_t chunk_wires = 8192;
  std::vector<U256> values;
  const U256* listed = witness.full_values().data();
  for (std::size_t wire = 0; wire < witness.wires();) {
    values.resize(std::min(chunk_wires, witness.wires() - wire));
    for (U256& value : values) {
      const WitnessBlock& block = witness.blocks()[wire / 64];
      const std::size_t bit = wire++ % 64;
      value = (block.full >> bit & 1) != 0 ? *listed++ : U256{block.ones >> bit & 1};
    }
    out.write(std::as_bytes(std::span(values)));
  }
}

}  // namespace proofmill::circom
