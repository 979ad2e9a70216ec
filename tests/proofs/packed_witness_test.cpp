#include "proofs/packed_witness.hpp"

#include <algorithm>
#include <catch2/catch.hpp>

#include "base/random.hpp"
#include "proofs/wire_set.hpp"

namespace proofmill {

TEST_CASE("a packed witness gives back every value, even in memory that was dirty", "[proofs]") {
  const std::size_t wires = GENERATE(1U, 63U, 64U, 65U, 4096U, 10'001U);
  const std::vector<U256> kinds{{0}, {1}, {2}, {1, 1}, {0, 0, 0, 1}};
  std::vector<U256> values(wires);
  SeededRandom random(wires);
  for (U256& value : values) value = kinds[random.below(kinds.size())];
  const PackedWitness packed(values, [](std::size_t bytes) {
    auto memory = allocate_pageable(bytes);
    std::fill_n(memory.get(), bytes, std::byte{0xff});
    return memory;
  });

  std::size_t listed = 0;
  for (std::size_t wire = 0; wire < 64 * packed.blocks().size(); ++wire) {
    const WitnessBlock block = packed.blocks()[wire / 64];
    const bool full = ((block.full >> (wire % 64)) & 1) != 0;
    const U256 value = full ? packed.full_values()[listed++] : U256{(block.ones >> (wire % 64)) & 1};
    REQUIRE(value == (wire < wires ? values[wire] : U256{}));
    REQUIRE(full == (U256{1} < value));
  }
  REQUIRE(packed.bytes().size() == 16 * packed.blocks().size() + 32 * listed);
}

TEST_CASE("a wire's place in a set is the count of members before it", "[proofs]") {
  const WireSet set(1000, [](std::size_t wire) { return wire % 3 == 1; });
  const auto members = set.gather([](std::size_t wire) { return wire; });
  REQUIRE(members.size() == 333);
  for (std::size_t i = 0; i < members.size(); ++i) {
    REQUIRE(members[i] == 3 * i + 1);
    REQUIRE(set.place(members[i]) == i);
  }
}

TEST_CASE("sets that miss only a few wires become equal, so their queries share a sort", "[proofs]") {
  const WireSet private_wires(1000, [](std::size_t wire) { return wire > 2; });
  REQUIRE(private_wires.size() == 1000);
  REQUIRE(private_wires == WireSet(1000, [](std::size_t wire) { return wire % 100 != 0; }));
}

}  // namespace proofmill
