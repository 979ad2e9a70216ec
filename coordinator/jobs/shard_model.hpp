#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "base/buffer.hpp"
#include "proofs/share.hpp"

namespace proofmill {

/// What the coordinator must know to split one proof of a circuit into shards. Each shard runs on one device,
/// holds a slice of the key, and returns a partial sum. The circuit's proof system fills this in.
struct ShardModel {
  /// The part of a whole proof's time that every shard repeats, from 0 up to but not including 1. The rest is
  /// divided by the shards' shares.
  double repeated_part = 0;

  /// What a card needs beside the key or its slice.
  std::uint64_t workspace_bytes = 0;

  /// The most that a packed witness can take.
  std::uint64_t max_witness_bytes = 0;

  /// About what the slice of the key for a share takes.
  std::function<std::uint64_t(Share)> slice_bytes;

  /// The unverified proof that one partial sum from each shard adds up to, or nothing if one is malformed.
  /// Any bytes are safe to pass.
  std::function<std::optional<Bytes>(std::span<const std::span<const std::byte>>)> combine;

  /// Whether a partial sum is from the key's optimised form. The sums of one proof must all be from one form.
  /// Any bytes are safe to pass.
  bool (*is_optimised)(std::span<const std::byte>) = [](std::span<const std::byte>) { return false; };

  /// A shard's time, as a part of the whole proof's.
  [[nodiscard]] double time_of(Share share) const {
    return repeated_part + (1 - repeated_part) * share.fraction();
  }
};

}  // namespace proofmill
