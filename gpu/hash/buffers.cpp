#include "gpu/hash/buffers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "gpu/card_occupied.hpp"
#include "gpu/commitment/buffers.hpp"
#include "proofs/hash/protocol/parameters.hpp"

namespace proofmill::hash::card {

using binary::Gf128;

WitnessBuffers::WitnessBuffers(const CircuitShape& shape, unsigned instance_variables, gpu::Arena& arena) {
  const std::size_t instances = std::size_t{1} << instance_variables;
  for (Gf128** const buffer : {&z, &a, &b, &scratch})
    *buffer = arena.take<Gf128>(instances * shape.elements());
  constexpr unsigned most_tables = first_link_table + 2 * max_link_terms;
  tables = arena.take<Gf128>(most_tables * instances);
  spare_tables = arena.take<Gf128>(most_tables * instances / 2);
  bit_sums = arena.take<Gf128>(std::size_t{64} * shape.words());
  images = arena.take<Gf128>(128);
  word_weights = arena.take<Gf128>(shape.io_words());
  ranges = arena.take<InstanceRange>(instances);
}

gpu::BufferNeeds buffer_needs(Circuit circuit, unsigned instance_variables) {
  const CircuitShape shape = shape_of(circuit);
  gpu::Arena measure;
  const WitnessBuffers witness(shape, instance_variables, measure);
  const commitment::card::CommitmentBuffers<binary::Gf128> commitment(
      parameters_for(circuit, std::uint64_t{1} << instance_variables).plan.levels, measure);
  return {shape.io_words() * sizeof(std::uint64_t) << instance_variables, measure.used()};
}

unsigned variables_that_fit(Circuit circuit, unsigned wanted_variables, const gpu::CardRoom& room) {
  const auto growth = [](std::size_t needed, std::size_t reserved) {
    return needed - std::min(needed, reserved);
  };
  std::size_t total = 0;
  for (unsigned variables = std::clamp(wanted_variables, min_instance_variables, max_instance_variables);
       variables >= min_instance_variables; --variables) {
    const gpu::BufferNeeds needs = buffer_needs(circuit, variables);
    total = room.overhead_bytes + room.lanes * growth(needs.witness_bytes, room.reserved.witness_bytes) +
            growth(needs.workspace_bytes, room.reserved.workspace_bytes);
    if (total <= room.offered_bytes) return variables;
  }
  const std::string message = fmt::format(
      "the smallest hash proof needs {} of the card, with the driver and any loaded keys, and the card "
      "offers {}",
      format_bytes(total), format_bytes(room.offered_bytes));
  if (total <= room.offered_bytes + room.foreign_bytes) throw gpu::CardOccupied(message);
  throw environment_error(
      message, "raise --gpu-memory, make room with `proofmill circuit evict`, or use --device cpu");
}

}  // namespace proofmill::hash::card
