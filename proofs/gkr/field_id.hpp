#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "math/field/bigint.hpp"

namespace proofmill::gkr {

/// Names a circuit's field together with the field of its challenges. A proof file stores the number, and
/// FieldTraits describes each one.
enum class FieldId : std::uint8_t {
  m31 = 1,
  bn254 = 2,
  gf2 = 3,

  // The fields of Expander's published table. They are for benchmarks: no circuit file can name them.
  table_cubic = 4,
  table_m31 = 5,
  table_bn254 = 6,
};

[[nodiscard]] std::string_view field_name(FieldId field);

/// Whether proofs over this field commit to their inputs. A benchmark's fields do not, and have one instance.
[[nodiscard]] constexpr bool has_commitment(FieldId field) { return field <= FieldId::gf2; }

/// The field's characteristic.
[[nodiscard]] U256 modulus_of(FieldId field);

/// The size of an input or of a fixed coefficient in a file.
[[nodiscard]] std::size_t element_bytes(FieldId field);

/// The size of a challenge or of a random coefficient.
[[nodiscard]] std::size_t challenge_bytes(FieldId field);

}  // namespace proofmill::gkr
