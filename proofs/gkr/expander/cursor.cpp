#include "proofs/gkr/expander/cursor.hpp"

#include <fmt/core.h>

#include <cstring>

#include "base/text.hpp"
#include "math/curve/curves.hpp"
#include "math/field/decimal.hpp"

namespace proofmill::gkr {
namespace {

std::string describe_field(const U256& modulus) {
  if (modulus == U256{0xffffffff00000001}) return "Goldilocks";
  if (modulus == U256{0x78000001}) return "BabyBear";
  if (modulus == U256{0x7f000001}) return "KoalaBear";
  if (modulus == Bls12FrPrime::value) return "BLS12-381's scalar field";
  return "the field of modulus " + to_decimal(modulus);
}

}  // namespace

U256 Cursor::wide_number(std::size_t bytes) {
  if (rest_.size() < bytes) {
    throw bad_input(fmt::format("{} is cut short: it ends after {}", name_, format_count(size_, "byte")));
  }
  U256 value{};
  std::memcpy(value.limb, rest_.data(), bytes);
  rest_ = rest_.subspan(bytes);
  return value;
}

std::uint64_t Cursor::count(std::size_t item_bytes) {
  const std::uint64_t items = number();
  if (items > rest_.size() / item_bytes) {
    throw damaged(fmt::format("a list of {} does not fit the {} left", format_count(items, "item"),
                              format_count(rest_.size(), "byte")));
  }
  return items;
}

std::uint32_t Cursor::below(std::uint64_t bound, const char* what) {
  const std::uint64_t value = number();
  if (value >= bound) {
    throw damaged(
        fmt::format("{} is {}, and must be below {}", what, format_count(value), format_count(bound)));
  }
  return static_cast<std::uint32_t>(value);
}

FieldId Cursor::field() {
  const U256 modulus = wide_number(sizeof(U256));
  for (const FieldId known : {FieldId::m31, FieldId::bn254, FieldId::gf2}) {
    if (modulus == modulus_of(known)) return known;
  }
  throw bad_input(fmt::format("{} is over {}, which is not supported", name_, describe_field(modulus)),
                  "compile the circuit for M31, BN254 or GF(2)");
}

Error Cursor::damaged(const std::string& problem) const {
  return bad_input(
      fmt::format("{} is damaged before byte {}: {}", name_, format_count(size_ - rest_.size()), problem));
}

}  // namespace proofmill::gkr
