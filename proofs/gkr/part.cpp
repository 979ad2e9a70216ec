#include "proofs/gkr/part.hpp"

#include <algorithm>
#include <bit>

#include "proofs/commitment/transcript.hpp"
#include "proofs/gkr/input_plan.hpp"

namespace proofmill::gkr {

unsigned log_padded(std::uint64_t count) {
  return static_cast<unsigned>(std::countr_zero(std::bit_ceil(count)));
}

unsigned log_part_instances(const Circuit& circuit, std::uint64_t instances) {
  return std::max(log_padded(instances), circuit.field == FieldId::gf2 ? min_log_binary_instances : 0);
}

std::uint32_t max_part_instances(const Circuit& circuit) {
  if (!has_commitment(circuit.field)) return 1;
  // The eq table over the instances is stored in full (the one over the wires is factored), so this limits
  // its size.
  constexpr unsigned max_log_instances = 20;
  unsigned widest = std::max(circuit.layers.back().log_outputs, log_padded(circuit.public_inputs));
  for (const Layer& layer : circuit.layers) widest = std::max(widest, layer.log_inputs);
  return std::uint32_t{1} << std::min(max_log_instances, max_log_width - widest);
}

std::uint32_t message_count(const Layer& layer, unsigned log_instances) {
  const std::uint32_t over_wires = 2 * layer.log_inputs + 1;
  if (layer.is_linear()) return over_wires;
  const std::uint32_t before_right =
      layer.powers.empty() ? 2 * log_instances + over_wires : 5 * log_instances + 6 * layer.log_inputs + 1;
  return before_right + (layer.products.empty() ? 0 : over_wires);
}

PartSize part_size(const Circuit& circuit, std::uint64_t instances) {
  const unsigned log_instances = log_part_instances(circuit, instances);
  std::size_t messages = 0;
  for (const Layer& layer : circuit.layers) messages += message_count(layer, log_instances);
  const std::size_t outputs = instances * (circuit.outputs - circuit.zero_outputs) * circuit.output_bytes();
  return {(outputs + 3) / 4 * 4, messages * challenge_bytes(circuit.field),
          has_commitment(circuit.field) ? InputPlan(circuit, log_instances).max_opening_bytes() : 0};
}

Hash initial_transcript(const Circuit& circuit, std::uint64_t instances, const Hash& publics_hash,
                        const PartHead& head) {
  const struct {
    char protocol[16];
    Hash circuit;
    std::uint64_t instances;
    Hash publics;
    PartHead head;
  } statement{"proofmill gkr 2", circuit.digest, instances, publics_hash, head};
  static_assert(std::has_unique_object_representations_v<decltype(statement)>);
  commitment::Transcript transcript;
  transcript.absorb(std::as_bytes(std::span(&statement, 1)));
  transcript.delay(circuit.layers.size());
  return std::bit_cast<Hash>(transcript.draw());
}

}  // namespace proofmill::gkr
