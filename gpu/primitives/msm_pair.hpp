#pragma once

#include <array>
#include <functional>
#include <span>

#include "math/curve/curves.hpp"

namespace proofmill::gpu {

/// Two MSMs over the same scalars. One thread at a time may call it.
template <class Group>
using MsmPair = std::function<std::array<Xyzz<Group>, 2>(std::span<const U256> scalars)>;

/// Keeps two lists of points of one length on a card, with memory of their own. So their MSMs run beside the
/// card's proofs, and wait for none. The result is empty if they would take over an eighth of the free
/// memory.
template <class Group>
[[nodiscard]] MsmPair<Group> load_msm_pair(unsigned card,
                                           const std::array<std::span<const Affine<Group>>, 2>& points);

#define PM_INSTANTIATE_MSM_PAIR(Curve)                \
  template MsmPair<Curve::G1> load_msm_pair(unsigned, \
                                            const std::array<std::span<const Affine<Curve::G1>>, 2>&);

}  // namespace proofmill::gpu
