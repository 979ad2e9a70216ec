#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>

namespace proofmill {

/// A SHA-256 hash.
using Digest = std::array<std::byte, 32>;

[[nodiscard]] Digest sha256(std::span<const std::byte> bytes);

[[nodiscard]] std::string to_hex(std::span<const std::byte> bytes);

}  // namespace proofmill
