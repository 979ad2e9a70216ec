#include "proofs/gkr/cpu/kernel_bodies.hpp"

namespace proofmill::gkr::cpu {

using Lanes = OneLane;
PM_INSTANTIATE_M31_KERNELS
PM_INSTANTIATE_FIELD_KERNELS(M31Cubic)

PM_INSTANTIATE_FIELD_KERNELS(Bn254Fr)
PM_INSTANTIATE_POWER_KERNELS(Bn254Fr)
PM_INSTANTIATE_INSTANCE_KERNELS(Bn254Fr, Bn254Fr)

PM_INSTANTIATE_FIELD_KERNELS(Gf128)
PM_INSTANTIATE_INSTANCE_KERNELS(Gf2, Gf128)
PM_INSTANTIATE_INSTANCE_KERNELS(Gf128, Gf128)
template Gf128 Kernels<Lanes>::dot(const Gf128*, Gf2*, std::size_t);
template Gf128 Kernels<Lanes>::dot(const Gf128*, BitPointer, std::size_t);
template void Kernels<BitLanes>::sum_rows(const Evaluation<Gf2>&, std::uint32_t, std::uint32_t);

PM_INSTANTIATE_RANGE(sum_rows, WireTable<M31Quartic>)
PM_INSTANTIATE_RANGE(sum_rows, WireTable<Bn254Fr>)
PM_INSTANTIATE_RANGE(sum_rows, WireTable<Gf128>)
PM_INSTANTIATE_RANGE(sum_rows, WireTable<M31Cubic>)
PM_INSTANTIATE_RANGE(sum_rows, WireTable<M31>)

}  // namespace proofmill::gkr::cpu
