#pragma once

// The integers of an input.json, of any length, as elements of a field.

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

#include "math/field/fp.hpp"

namespace proofmill::circom {

inline constexpr std::string_view json_spaces = " \t\r\n";

/// `value` with these digits written after it, or nothing if one is not a digit.
template <class Fr>
std::optional<Fr> append_digits(Fr value, std::string_view digits, int base) {
  const std::size_t per_word = base == 16 ? 15 : 19;
  while (!digits.empty()) {
    const std::string_view piece = digits.substr(0, per_word);
    digits.remove_prefix(piece.size());
    std::uint64_t word = 0;
    if (std::from_chars(piece.begin(), piece.end(), word, base).ptr != piece.end()) return std::nullopt;
    std::uint64_t scale = 1;
    for (std::size_t i = 0; i < piece.size(); ++i) scale *= static_cast<std::uint64_t>(base);
    value = value * Fr::from_u64(scale) + Fr::from_u64(word);
  }
  return value;
}

/// Removes a sign, and says whether it was a minus.
inline bool take_sign(std::string_view& text) {
  const bool is_minus = text.starts_with('-');
  if (is_minus || text.starts_with('+')) text.remove_prefix(1);
  return is_minus;
}

/// A string's content: a sign and decimal digits, or others after 0x, 0o or 0b, with any spaces around.
template <class Fr>
std::optional<Fr> quoted_integer(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(json_spaces), text.size()));
  text = text.substr(0, text.find_last_not_of(json_spaces) + 1);
  const bool is_negative = take_sign(text);
  int base = 10;
  if (text.size() > 2 && text[0] == '0') {
    switch (text[1] | 0x20) {
      case 'x': base = 16; break;
      case 'o': base = 8; break;
      case 'b': base = 2; break;
      default: break;
    }
  }
  if (base != 10) text.remove_prefix(2);
  if (text.empty()) return std::nullopt;
  const std::optional<Fr> value = append_digits(Fr{}, text, base);
  return value && is_negative ? -*value : value;
}

/// A JSON number, if its value is an integer, as those of 1.0 and 15e2 are.
template <class Fr>
std::optional<Fr> bare_integer(std::string_view text) {
  const bool is_negative = take_sign(text);
  std::int64_t exponent = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    std::string_view digits = text.substr(mark + 1);
    const bool is_down = take_sign(digits);
    std::uint32_t size = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size);
    if (error != std::errc{} || end != digits.end()) return std::nullopt;
    exponent = is_down ? -std::int64_t{size} : std::int64_t{size};
    text = text.substr(0, mark);
  }
  std::string_view whole = text.substr(0, text.find('.'));
  std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  if (whole.empty()) return std::nullopt;
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  exponent -= std::ssize(fraction);
  for (; exponent < 0 && fraction.empty() && whole.ends_with('0'); ++exponent) whole.remove_suffix(1);
  if (whole.empty()) return Fr{};

  std::optional<Fr> value = append_digits(Fr{}, whole, 10);
  if (value) value = append_digits(*value, fraction, 10);
  if (!value || exponent < 0) return std::nullopt;
  if (exponent > 0) *value *= power(Fr::from_u64(10), static_cast<std::uint64_t>(exponent));
  return is_negative ? -*value : *value;
}

}  // namespace proofmill::circom
