#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace proofmill::gkr {

/// A circuit's field, and the field of its challenges. The values are those in a proof file.
enum class FieldId : std::uint8_t {
  m31 = 1,        ///< With challenges and random coefficients from the cubic extension.
  bn254 = 2,      ///< BN254's scalar field.
  m31_cubic = 3,  ///< The extension throughout, inputs too. No file format has it.
  m31_weak = 4,   ///< Challenges from M31 itself, which 2^31 tries forge. For the benchmark only.
};

[[nodiscard]] constexpr std::string_view field_name(FieldId field) {
  switch (field) {
    case FieldId::m31: return "M31";
    case FieldId::bn254: return "BN254";
    case FieldId::m31_cubic: return "M31's cubic extension";
    default: return "M31 with challenges from M31";
  }
}

/// The size of an input or a fixed coefficient.
[[nodiscard]] constexpr std::size_t element_bytes(FieldId field) {
  if (field == FieldId::bn254) return 32;
  return field == FieldId::m31_cubic ? 12 : 4;
}

[[nodiscard]] constexpr std::size_t challenge_bytes(FieldId field) {
  return field == FieldId::m31 ? 12 : element_bytes(field);
}

}  // namespace proofmill::gkr
