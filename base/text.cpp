#include "base/text.hpp"

#include <fmt/core.h>

#include <array>

namespace proofmill {

std::string format_count(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string format_count(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return format_count(bytes, "byte");
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return fmt::format("{:.1f} {}", value, units[unit]);
}

std::string printable(std::string_view text) {
  std::string safe;
  for (const char character : text) {
    const auto code = static_cast<unsigned char>(character);
    if (code < 0x20 || code == 0x7f) {
      safe += fmt::format("\\x{:02x}", code);
    } else {
      safe += character;
    }
  }
  return safe;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t limit = 40;
  return fmt::format("\"{}{}\"", printable(text.substr(0, limit)), text.size() > limit ? "..." : "");
}

}  // namespace proofmill
