#include "gpu/gkr/resident.hpp"

#include <algorithm>

#include "gpu/commitment/buffers.hpp"
#include "proofs/gkr/steps/workspace.hpp"

namespace proofmill::gkr::card {

ResidentCircuit::ResidentCircuit(const Circuit& source, const Wiring& wiring, const Tuning& chosen,
                                 gpu::Arena& arena, const Upload& upload)
    : circuit(&source), tuning(chosen) {
  const Wiring::Placer place = [&](std::span<const std::byte> bytes) {
    void* const to = arena.take(bytes.size());
    upload(to, bytes);
    return to;
  };
  views = wiring.views(place);
  card_views = static_cast<const LayerView*>(place(std::as_bytes(std::span(views))));
  coefficients = place(source.coefficients);
}

bool ResidentCircuit::is_small(std::size_t layer, unsigned log_instances) const {
  constexpr unsigned log_gates_per_entry = 3;
  const Layer& own = circuit->layers[layer];
  return std::max(own.log_inputs, own.log_outputs) + log_instances <= tuning.log_block_work &&
         own.gate_count() << log_instances <= std::uint64_t{1}
                                                  << (tuning.log_block_work + log_gates_per_entry);
}

std::size_t workspace_bytes(const Circuit& circuit, std::uint64_t instances, std::uint32_t private_values,
                            const Tuning& tuning) {
  const WorkspacePlan plan(circuit, instances, private_values, tuning);
  gpu::Arena measure;
  measure.take(plan.bytes + block_sums_bytes);
  with_fields(circuit.field, [&]<class Base, class F>() {
    if (plan.input_plan)
      static_cast<void>(commitment::card::CommitmentBuffers<F>(plan.input_plan->plan.levels, measure));
  });
  return measure.used();
}

}  // namespace proofmill::gkr::card
