#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace proofmill {

enum class Priority : std::uint8_t { low, normal, high, critical };

inline constexpr std::array<std::string_view, 4> priority_names{"low", "normal", "high", "critical"};

}  // namespace proofmill
