#include "proofs/gkr/cpu/kernel_bodies.hpp"

namespace proofmill::gkr::cpu {

using Lanes = OneLane;
PM_FOR_EACH_GKR_PAIR(PM_INSTANTIATE_PAIR_KERNELS)
PM_INSTANTIATE_FIELD_KERNELS(M31)
PM_INSTANTIATE_FIELD_KERNELS(M31Cubic)
PM_INSTANTIATE_FIELD_KERNELS(Bn254Fr)

#define PM_INSTANTIATE_RIGHT_TABLE(Value, F) \
  template void Kernels<Lanes>::sum_rows(const RightTable<Value, F>&, std::uint32_t, std::uint32_t);
PM_FOR_EACH_GKR_PAIR(PM_INSTANTIATE_RIGHT_TABLE)

}  // namespace proofmill::gkr::cpu
