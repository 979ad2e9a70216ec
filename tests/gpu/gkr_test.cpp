// These compare a card's proofs with the CPU's, or the CPU's vector kernels with its portable ones.

#include <catch2/catch.hpp>

#include "gpu/counters.hpp"
#include "gpu/gkr/prover.hpp"
#include "proofs/gkr/cpu/prover.hpp"
#include "proofs/gkr/verifier/verifier.hpp"
#include "tests/support/device.hpp"
#include "tests/support/random_circuit.hpp"

namespace proofmill::test {
namespace {

using SharedCircuit = std::shared_ptr<const gkr::Circuit>;

std::unique_ptr<gkr::PartProver> load(const SharedCircuit& circuit, std::uint64_t instances,
                                      const gkr::Tuning& tuning = {}) {
  if (!on_card()) return gkr::make_cpu_prover(circuit, tuning);
  return gpu::make_gkr_prover(device().card, {}, {circuit, static_cast<std::uint32_t>(instances), tuning});
}

void require_same_proof(const SharedCircuit& circuit, const gkr::Instances& instances) {
  const Bytes expected =
      prove_part(*gkr::make_cpu_prover(circuit, {}, gkr::Isa::portable), *circuit, instances);
  REQUIRE_FALSE(gkr::find_fault(*circuit, instances, expected));
  for (const gkr::Tuning& tuning : {gkr::Tuning{}, tight_tuning}) {
    CAPTURE(tuning.long_row);
    const bool is_same = prove_part(*load(circuit, instances.count, tuning), *circuit, instances) == expected;
    REQUIRE(is_same);
  }
}

}  // namespace

TEST_CASE("the device gives the reference's GKR proof on a circuit of every kind of layer",
          "[gkr][device][sanitize]") {
  const RandomCircuit source({GENERATE(from_range(gkr_fields)), 1, GENERATE(1U, 70U), 5, 40, 3});
  require_same_proof(source.shared(), source.instances());
}

TEST_CASE("the device gives the reference's GKR proof on seeded random circuits", "[gkr][device]") {
  const gkr::FieldId field = GENERATE(from_range(gkr_fields));
  for (std::uint64_t seed = 100; seed < 118; ++seed) {
    CAPTURE(field_name(field), seed);
    CircuitShape shape = seeded_shape(field, seed);
    if (seed == 100) shape.instances = on_card() ? 5000 : 500;
    if (seed == 101) shape.max_width = on_card() ? 100'000 : 3000;
    const RandomCircuit source(shape);
    require_same_proof(source.shared(), source.instances());
  }
}

TEST_CASE("the device gives the reference's GKR proof of a wide layer", "[gkr][device]") {
  const auto layer = std::make_shared<gkr::Circuit>(
      gkr::make_benchmark_layer(GENERATE(from_range(gkr_table_fields)), on_card() ? 20 : 15, 1));
  Bytes values(gkr::instance_bytes(*layer, layer->inputs));
  gkr::fill_with_elements(layer->field, values, 1);
  require_same_proof(layer, {values, 1, layer->inputs});
}

TEST_CASE("the device gives the reference's GKR proof of inputs that take several levels of the commitment",
          "[gkr][device]") {
  const auto [field, count] =
      GENERATE(std::pair{gkr::FieldId::m31, 400U}, std::pair{gkr::FieldId::bn254, 100U},
               std::pair{gkr::FieldId::gf2, 12'000U});
  const auto layer = std::make_shared<gkr::Circuit>(gkr::make_benchmark_layer(field, on_card() ? 13 : 8, 1));
  Bytes values(count * gkr::instance_bytes(*layer, layer->inputs));
  gkr::fill_with_elements(field, values, 1);
  require_same_proof(layer, {values, count, layer->inputs});
}

TEST_CASE("a loaded layered circuit proves any count of instances without allocating on the card",
          "[gkr][device]") {
  const RandomCircuit source({gkr::FieldId::m31, 4, 64, 4, 40, 3});
  const auto circuit = source.shared();
  const auto prover = load(circuit, 64);
  const auto calls = [] {
    return gpu::counters.card_allocations + gpu::counters.device_syncs + gpu::counters.pinnings;
  };
  const std::uint64_t before = calls();
  for (const std::uint64_t count : {64U, 1U, 17U, 64U}) {
    const gkr::Instances some = source.instances().slice(64 - count, count);
    REQUIRE(prove_part(*prover, *circuit, some) == prove_on_cpu(circuit, some));
  }
  REQUIRE(calls() == before);
}

}  // namespace proofmill::test
