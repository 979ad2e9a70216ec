#include "proofs/gkr/steps/workspace.hpp"

#include <algorithm>

#include "proofs/gkr/part.hpp"
#include "proofs/gkr/steps/matrix_sums.hpp"

namespace proofmill::gkr {
namespace {

std::size_t narrow_bits(FieldId field) { return field == FieldId::gf2 ? 1 : 8 * element_bytes(field); }

/// How many elements the largest layer needs of the arrays that all layers share.
struct SharedSizes {
  SharedSizes(const Circuit& circuit, unsigned log_instances)
      : log_widest(circuit.layers.back().log_outputs) {
    for (const Layer& layer : circuit.layers) {
      const std::size_t wires = std::size_t{1} << layer.log_inputs;
      log_widest = std::max(log_widest, layer.log_inputs);
      table = std::max(table, wires);
      if (!layer.powers.empty()) powers = std::max(powers, wires);
      folded = std::max(folded, wires / 2);
      if (log_instances == 0 || layer.is_linear()) continue;
      const std::size_t gates = std::size_t{layer.products.size()} + layer.powers.size();
      folded = std::max(folded, std::min(wires, gates + layer.products.size()) << (log_instances - 1));
      gate_weights = std::max(gate_weights, gates);
      column_sums = std::max(column_sums, column_sums_size(layer.log_inputs, log_instances));
    }
  }

  unsigned log_widest;
  std::size_t table = 0, powers = 0, folded = 0, gate_weights = 0, column_sums = 0;
};

}  // namespace

std::vector<LevelOffsets> level_offsets(const Circuit& circuit) {
  const std::size_t narrow = narrow_bits(circuit.field);
  const std::size_t wide = 8 * challenge_bytes(circuit.field);
  std::vector<LevelOffsets> offsets(circuit.layers.size());
  std::uint64_t end = 0;
  for (std::size_t i = offsets.size(); i-- > 0;) {
    const auto take = [&](std::size_t bits) {
      return std::exchange(end, end + (bits << circuit.layers[i].log_inputs));
    };
    offsets[i].inputs = take(i >= circuit.first_random_layer ? wide : narrow);
    offsets[i].written_inputs =
        i == circuit.first_random_layer && narrow != wide ? take(narrow) : offsets[i].inputs;
    if (i > 0) offsets[i - 1].outputs = offsets[i].written_inputs;
  }
  return offsets;
}

WorkspacePlan::WorkspacePlan(const Circuit& circuit, std::uint64_t instances, std::uint32_t private_values,
                             const Tuning& tuning) {
  const auto take = [this](std::size_t size) {
    return std::exchange(bytes, bytes + (size + 255) / 256 * 256);
  };
  const unsigned log_instances = log_part_instances(circuit, instances);
  const std::size_t wide = challenge_bytes(circuit.field);
  const bool is_extension = wide != element_bytes(circuit.field);
  const bool has_random = circuit.random_coefficients > 0;
  const auto level_bytes = [&](std::size_t wires, bool is_wide) {
    return ((is_wide ? 8 * wide : narrow_bits(circuit.field)) * wires << log_instances) / 8;
  };

  SharedSizes sizes(circuit, log_instances);
  unsigned log_eq = sizes.log_widest;
  std::size_t input_level_bytes = level_bytes(std::size_t{1} << circuit.layers.front().log_inputs, false);
  if (has_commitment(circuit.field)) {
    const InputPlan& committed = input_plan.emplace(circuit, log_instances);
    log_eq = std::max(log_eq, committed.log_columns());
    input_level_bytes = committed.table_bytes();
    sizes.column_sums =
        std::max(sizes.column_sums, column_sums_size(committed.log_columns(), committed.log_column_values()));
    opening = take(
        ((std::size_t{1} << committed.log_column_values()) + (2U << committed.log_degree) + max_log_width) *
        wide);
  }
  const std::size_t input_bytes = instances * instance_bytes(circuit, private_values);
  const PartSize part = part_size(circuit, instances);
  const std::size_t eq_entries =
      (std::size_t{2} << std::min(log_eq, tuning.log_whole_eq)) + (std::size_t{4} << (log_eq + 1) / 2);
  const std::size_t upper_level_bytes = (level_offsets(circuit).front().written_inputs << log_instances) / 8;

  control = take(sizeof(ProofState));
  coefficients = take((std::size_t{circuit.fixed_coefficients()} + circuit.random_coefficients) * wide);
  levels = take(upper_level_bytes + input_level_bytes);
  inputs = levels + upper_level_bytes;
  narrow_publics = take(is_extension ? level_bytes(circuit.public_inputs, false) : 0);
  publics = take(has_random || !is_extension ? level_bytes(circuit.public_inputs, true) : 0);
  table = take(std::max({sizes.table * wide, input_bytes,
                         level_bytes(std::size_t{1} << circuit.layers.back().log_outputs, has_random)}));
  powers = take(sizes.powers * wide);
  folded = take(sizes.folded * wide);
  collapsed = take(log_instances > 0 || is_extension ? sizes.table * wide : 0);
  gate_weights = take(sizes.gate_weights * wide);
  column_sums = take(sizes.column_sums * wide);
  instance_eq = take(wide << (log_instances + 1));
  output_eq = take(eq_entries * wide);
  input_eq = take(eq_entries * wide);
  points = take((2 * max_log_width + 1) * wide);
  messages = take(part.message_bytes);
  // With a single instance the outputs are already in the proof's order, so they are converted in place.
  outputs =
      log_instances == 0 ? table + circuit.zero_outputs * circuit.output_bytes() : take(part.output_bytes);
  hashes = take((2 * hash_chunks(std::max(input_bytes, part.output_bytes)) + 1) * sizeof(Hash));
}

std::uint32_t instances_that_fit(const Circuit& circuit, std::uint64_t workspace_bytes) {
  std::uint32_t count = max_part_instances(circuit);
  while (count > 1 && WorkspacePlan(circuit, count, circuit.inputs).total_bytes() > workspace_bytes)
    count /= 2;
  return count;
}

}  // namespace proofmill::gkr
