#pragma once

#include <vector>

#include "math/field/sampling.hpp"

namespace proofmill::test {

/// Integers below the field's prime at which carries, borrows and signed digits change, then `random` others.
template <class Field>
std::vector<typename Field::Int> edge_integers(std::size_t random_count, std::uint64_t seed = 1) {
  using Mod = typename Field::Mod;
  using Int = typename Field::Int;
  std::vector<Int> values;
  const auto around = [&](const Int& centre) {
    for (const std::uint64_t step : {0U, 1U, 2U}) {
      Int above = centre;
      Int below = centre;
      above.add({step});
      if (above < Mod::value) values.push_back(above);
      if (step > 0 && !below.subtract({step})) values.push_back(below);
    }
  };
  for (const Int& centre : {Int{}, Mod::value, Mod::half, Mod::r}) around(centre);
  for (unsigned bit = 32; bit < Mod::bits; bit += 32) around(Mod::power_of_two(bit));
  around(Mod::power_of_two(Mod::bits - 1));
  SeededRandom random(seed);
  for (std::size_t i = 0; i < random_count; ++i) values.push_back(seeded_integer<Field>(random));
  return values;
}

}  // namespace proofmill::test
