#pragma once

// How a proof is cut, and where its shards go.
//
// Every shard repeats the matrix products and the transforms, and does its share of the MSMs. The alternative
// is to send H's scalars, 32 bytes a row: on any link under 100 Gb/s that takes longer than computing them.

#include <functional>
#include <span>
#include <vector>

#include "base/time.hpp"
#include "proofs/ids.hpp"
#include "protocol/job_types.hpp"

namespace proofmill::sharding {

/// One device of a ready node.
struct Slot {
  NodeId node{};
  std::uint32_t device = 0;
  std::uint64_t card_bytes = 0;  ///< Zero for a CPU.
  Seconds busy{};
  Seconds proof{};  ///< The whole proof, there.
};

struct Shard {
  NodeId node{};
  ShardTask task;
};

using Plan = std::vector<Shard>;

/// A shard's time, as a part of the whole proof's.
[[nodiscard]] double cost_of(groth16::Share share);

/// Shares by speed on the slots that would finish first. Shards beyond the slots' number make all shares
/// equal.
[[nodiscard]] Plan fresh_plan(std::span<const Slot> slots, std::uint32_t count);

/// The same shares. A shard moves only if its slot has gone, or if it shares one while another is unused.
[[nodiscard]] Plan mended_plan(Plan plan, std::span<const Slot> slots);

/// Until so many proofs would be done. `key_wait` is the time to load a shard's slice. Every shard's slot
/// must be among these.
[[nodiscard]] Seconds time_of(const Plan& plan, std::span<const Slot> slots, double proofs,
                              const std::function<Seconds(const Shard&)>& key_wait);

}  // namespace proofmill::sharding
