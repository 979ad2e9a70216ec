#include "proofs/gkr/field_id.hpp"

#include <array>

#include "proofs/gkr/field_traits.hpp"

namespace proofmill::gkr {

std::string_view field_name(FieldId field) {
  constexpr std::array names{"M31",
                             "BN254",
                             "GF(2)",
                             "M31's cubic extension",
                             "M31 with challenges from M31",
                             "BN254 with no commitment"};
  return names.at(static_cast<std::size_t>(field) - 1);
}

U256 modulus_of(FieldId field) {
  return with_fields(field, []<class Base, class F>() { return ElementTraits<Base>::modulus; });
}

std::size_t element_bytes(FieldId field) {
  return with_fields(field, []<class Base, class F>() { return sizeof(Base); });
}

std::size_t challenge_bytes(FieldId field) {
  return with_fields(field, []<class Base, class F>() { return sizeof(F); });
}

}  // namespace proofmill::gkr
