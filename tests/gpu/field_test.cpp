#include <catch2/catch.hpp>

#include "tests/gpu/field_probe.hpp"
#include "tests/support/device.hpp"
#include "tests/support/edge_values.hpp"

namespace proofmill::test {

// Hidden by the dot, so that it runs only when [device] tests are asked for, as scripts/test-gpu does.
TEMPLATE_TEST_CASE("a card's field operations equal the CPU's on edge values", "[.][device]", Bn254Fq,
                   Bn254Fr, Bls12Fq, Bls12Fr) {
  std::vector<TestType> values;
  for (const auto& integer : edge_integers<TestType>(40)) values.push_back({integer});
  const auto results = probe_on_card(device().card, values);
  for (std::size_t i = 0; i < results.size(); ++i) {
    CAPTURE(i / values.size(), i % values.size());
    REQUIRE(results[i] == FieldResults<TestType>::of(values[i / values.size()], values[i % values.size()]));
  }
}

}  // namespace proofmill::test
