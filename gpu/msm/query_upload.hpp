#pragma once

#include <optional>

#include "gpu/msm/group_kernels.hpp"
#include "proofs/groth16/key.hpp"

namespace proofmill::gpu {

/// A query's points on the card, alone or as the first row of a table of their multiples.
template <class Group>
[[nodiscard]] DeviceMemory upload_query(const groth16::Query<Group>& query,
                                        const std::optional<Windows>& table, const Stream& stream);

/// The points that have these logarithms, made on the card a few at a time and kept in host memory.
template <class Group>
[[nodiscard]] Buffer<Affine<Group>> expand_to_host(std::span<const U256> logarithms, const Stream& stream);

}  // namespace proofmill::gpu
