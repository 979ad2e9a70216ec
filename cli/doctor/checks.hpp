#pragma once

#include "worker/card_check.hpp"

namespace proofmill::cli {

using Findings = std::vector<Finding>;

[[nodiscard]] Finding check_locked_memory(bool has_cards);

/// Whether the folder can be written, or made, and has room. `wanted_bytes` is what may be put there.
[[nodiscard]] Finding check_disk(const std::string& folder, std::uint64_t wanted_bytes);

/// A config of any role, with the disk, the certificates and the coordinator that it names. It changes
/// nothing.
[[nodiscard]] Findings check_config(const std::string& path);

}  // namespace proofmill::cli
