// Compiled once for each field of challenges, which the build names in PM_CHALLENGE_FIELD.

#include "gpu/gkr/device.hpp"
#include "gpu/gkr/executor.cuh"

namespace proofmill::gkr::card {

template <class F>
PartOutcome prove_part(Queue& queue, const ResidentCircuit& resident, const Instances& instances,
                       gpu::Arena arena, std::span<std::byte> part) {
  return run_part<F>(queue, resident, instances, arena, part);
}

template PartOutcome prove_part<PM_CHALLENGE_FIELD>(Queue&, const ResidentCircuit&, const Instances&,
                                                    gpu::Arena, std::span<std::byte>);

}  // namespace proofmill::gkr::card
