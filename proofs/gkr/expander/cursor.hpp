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

  /// Reads a list's length. Throws unless the rest of the file can hold that many items of `item_bytes` each.
  std::uint64_t count(std::size_t item_bytes);

  /// Reads a number, and throws unless it is below `bound`. `what` names it in the error.
  std::uint32_t below(std::uint64_t bound, const char* what);

  /// Reads a modulus. Throws an error that names the field unless it is M31, BN254's scalar field or GF(2).
  FieldId field();

  [[nodiscard]] Error damaged(const std::string& problem) const;

 private:
  std::span<const std::byte> rest_;
  std::size_t size_;
  std::string name_;
};

}  // namespace proofmill::gkr
