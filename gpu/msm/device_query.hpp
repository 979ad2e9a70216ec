#pragma once

#include <optional>

#include "gpu/msm/group_kernels.hpp"
#include "proofs/groth16/key.hpp"

namespace proofmill::gpu {

/// A query's points on the card, alone or as the first row of a table of their multiples.
class DeviceQuery {
 public:
  template <class Group>
  DeviceQuery(const groth16::Query<Group>& query, const std::optional<Windows>& table, const Stream& stream);

  [[nodiscard]] const GroupKernels& kernels() const { return *kernels_; }
  [[nodiscard]] const std::byte* points() const { return memory_.data(); }

 private:
  const GroupKernels* kernels_;
  DeviceMemory memory_;
};

}  // namespace proofmill::gpu
