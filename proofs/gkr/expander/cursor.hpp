#pragma once

#include <string>

#include "base/error.hpp"
#include "math/field/bigint.hpp"
#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr {

/// Reads one of Expander's files from front to back. Its errors name the file.
class Cursor {
 public:
  Cursor(std::span<const std::byte> bytes, std::string name)
      : rest_(bytes), size_(bytes.size()), name_(std::move(name)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::span<const std::byte> rest() const { return rest_; }

  /// A little-endian number of up to 32 bytes.
  U256 wide_number(std::size_t bytes);
  std::uint64_t number(std::size_t bytes = 8) { return wide_number(bytes).limb[0]; }

  /// The length of a list, which the file has room for if each item takes at least `item_bytes`.
  std::uint64_t count(std::size_t item_bytes);

  /// A number that must be below `bound`.
  std::uint32_t below(std::uint64_t bound, const char* what);

  /// A modulus. Throws, naming the field, for any but M31's and BN254's.
  FieldId field();

  [[nodiscard]] Error damaged(const std::string& problem) const;

 private:
  std::span<const std::byte> rest_;
  std::size_t size_;
  std::string name_;
};

[[nodiscard]] U256 modulus_of(FieldId field);

}  // namespace proofmill::gkr
