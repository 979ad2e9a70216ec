#include <catch2/catch.hpp>
#include <cstring>

#include "proofs/gkr/cpu/prover.hpp"
#include "proofs/gkr/fields.hpp"
#include "proofs/gkr/input_plan.hpp"
#include "proofs/gkr/proof/partition.hpp"
#include "proofs/gkr/proof/proof_file.hpp"
#include "proofs/gkr/verifier/verifier.hpp"
#include "tests/support/random_circuit.hpp"

namespace proofmill::test {
namespace {

using namespace gkr;

template <class T>
T stored_element(const void* bytes) {
  T stored{};
  std::memcpy(&stored, bytes, sizeof(T));
  return from_stored(stored);
}

template <class T>
T term_of(const Gate& gate, const T& coefficient, const std::vector<T>& in, const std::byte* publics) {
  if (gate.kind == GateKind::public_input) return stored_element<T>(publics + gate.first * sizeof(T));
  const T x = in[gate.first];
  switch (gate.kind) {
    case GateKind::product: return coefficient * x * in[gate.second];
    case GateKind::sum: return coefficient * x;
    case GateKind::power: return coefficient * x * x * x * x * x;
    default: return coefficient;
  }
}

/// The outputs of every instance as a proof has them, from the definition of each gate.
template <class T>
Bytes evaluate_plainly(const RandomCircuit& source) {
  Bytes outputs;
  for (std::uint32_t n = 0; n < source.shape.instances; ++n) {
    const std::byte* const own = source.instances().slice(n, 1).bytes.data();
    std::vector<T> level(source.inputs);
    for (std::size_t i = 0; i < level.size(); ++i) level[i] = stored_element<T>(own + i * sizeof(T));
    for (const RandomCircuit::Level& next : source.levels) {
      std::vector<T> above(next.width);
      for (const Gate& gate : next.gates) {
        above[gate.output] =
            above[gate.output] + term_of(gate, stored_element<T>(source.values[gate.coefficient].limb), level,
                                         own + source.inputs * sizeof(T));
      }
      level = above;
    }
    std::ranges::transform(level, level.begin(), to_stored<T>);
    std::ranges::copy(std::as_bytes(std::span(level).subspan(1)), std::back_inserter(outputs));
  }
  return outputs;
}

}  // namespace

TEST_CASE("each field has the sizes of the file formats, and a number that names no field is refused") {
  using Sizes = std::pair<std::size_t, std::size_t>;
  const auto sizes = [](FieldId field) { return Sizes{element_bytes(field), challenge_bytes(field)}; };
  CHECK(sizes(FieldId::m31) == Sizes{4, 16});
  CHECK(sizes(FieldId::bn254) == Sizes{32, 32});
  CHECK(sizes(FieldId::gf2) == Sizes{1, 16});
  CHECK_THROWS_AS(sizes(FieldId{GENERATE(std::uint8_t{0}, std::uint8_t{7})}), std::invalid_argument);
}

TEST_CASE("a GKR proof carries the outputs that the gates define, and verifies", "[gkr]") {
  const FieldId field = GENERATE(from_range(gkr_fields));
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(field_name(field), seed);
    const RandomCircuit source(seeded_shape(field, seed));
    const auto circuit = source.shared();
    const Bytes part = prove_on_cpu(circuit, source.instances());
    REQUIRE_FALSE(find_fault(*circuit, source.instances(), part));
    REQUIRE_FALSE(find_fault(*circuit, PublicInputs(*circuit, source.instances()).instances(), part));
    if (circuit->random_coefficients > 0) continue;
    const Bytes outputs =
        with_fields(field, [&]<class Base, class F>() { return evaluate_plainly<Base>(source); });
    REQUIRE(std::ranges::equal(std::span(part).subspan(sizeof(PartHead), outputs.size()), outputs));
  }
}

TEST_CASE("every instruction set and tuning gives the same GKR proof", "[gkr]") {
  const FieldId field = GENERATE(from_range(gkr_fields));
  for (std::uint64_t seed = 0; seed < 13; ++seed) {
    CAPTURE(field_name(field), seed);
    CircuitShape shape = seeded_shape(field, seed);
    if (seed == 12) shape = {field, seed, 1000, 3, 40, 2};
    const RandomCircuit source(shape);
    const auto circuit = source.shared();
    const Bytes expected = prove_on_cpu(circuit, source.instances());
    REQUIRE_FALSE(find_fault(*circuit, source.instances(), expected));
    for (const Isa isa : {Isa::portable, Isa::avx2, Isa::avx512}) {
      if (isa > best_isa()) continue;
      REQUIRE(prove_part(*make_cpu_prover(circuit, tight_tuning, isa), *circuit, source.instances()) ==
              expected);
    }
  }
}

TEST_CASE("a layer too wide for whole eq tables proves, whatever its wiring", "[gkr]") {
  const auto seed = GENERATE(std::optional<std::uint64_t>(), std::optional<std::uint64_t>(5));
  const auto circuit = std::make_shared<Circuit>(
      make_benchmark_layer(GENERATE(FieldId::m31, FieldId::table_cubic, FieldId::table_m31), 17, seed));
  Bytes inputs(instance_bytes(*circuit, circuit->inputs));
  fill_with_elements(circuit->field, inputs, 1);
  const Instances instances{inputs, 1, circuit->inputs};
  REQUIRE_FALSE(find_fault(*circuit, instances, prove_on_cpu(circuit, instances)));
}

TEST_CASE("random coefficients come from the extension, and depend on the inputs", "[gkr]") {
  CircuitBuilder builder(FieldId::m31);
  builder.take_inputs(1);
  builder.add({GateKind::constant, 0, 0, 0, coefficient_random});
  builder.add({GateKind::constant, 1, 0, 0, coefficient_random});
  builder.end_layer(2);
  const auto circuit = std::make_shared<Circuit>(std::move(builder).finish(2, 0));
  const auto coefficients = [&](std::uint32_t input) {
    std::array<M31Quartic, 2> outputs{};
    const Bytes part = prove_on_cpu(circuit, {std::as_bytes(std::span(&input, 1)), 1, 1});
    std::memcpy(outputs.data(), &part[sizeof(PartHead)], sizeof(outputs));
    return outputs;
  };
  REQUIRE_FALSE(coefficients(1)[0].c1.is_zero());
  REQUIRE_FALSE(coefficients(1)[0].c2.is_zero());
  REQUIRE_FALSE(coefficients(1)[0].c3.is_zero());
  REQUIRE_FALSE(coefficients(1)[0] == coefficients(1)[1]);
  REQUIRE_FALSE(coefficients(1)[0] == coefficients(2)[0]);
}

TEST_CASE("a GKR proof of inputs that take several levels of the commitment verifies", "[gkr]") {
  const auto [field, count] = GENERATE(std::pair{FieldId::m31, 400U}, std::pair{FieldId::bn254, 100U},
                                       std::pair{FieldId::gf2, 12'000U});
  const auto circuit = std::make_shared<Circuit>(make_benchmark_layer(field, 10, 7));
  REQUIRE(InputPlan(*circuit, log_part_instances(*circuit, count)).plan.levels.size() > 1);
  Bytes inputs(count * instance_bytes(*circuit, circuit->inputs));
  fill_with_elements(field, inputs, 1);
  const Instances instances{inputs, count, circuit->inputs};
  const Bytes part = prove_on_cpu(circuit, instances);
  REQUIRE_FALSE(find_fault(*circuit, instances, part));
  REQUIRE_FALSE(find_fault(*circuit, PublicInputs(*circuit, instances).instances(), part));
}

TEST_CASE("a GKR proof's size, without its outputs, grows no faster than the square of the logarithm",
          "[gkr]") {
  const Circuit circuit = make_idle_circuit(GENERATE(from_range(gkr_fields)), 10);
  const auto share = [&](unsigned log_instances) {
    const auto log_values = static_cast<double>(InputPlan(circuit, log_instances).variables());
    return static_cast<double>(part_size(circuit, std::uint64_t{1} << log_instances).max_bytes()) /
           log_values / log_values;
  };
  REQUIRE(share(20) < 2 * share(15));
}

TEST_CASE("a device refuses a partition whose parts would pass its share of the job's output", "[gkr]") {
  const RandomCircuit source({FieldId::m31, 2, 8});
  const auto circuit = source.shared();
  const PartitionHeader header{0, 8, source.inputs, max_file_bytes(*circuit, 8, 4)};
  const auto partition = std::make_shared<Bytes>(sizeof header + source.witness.size());
  std::ranges::copy(std::as_bytes(std::span(&header, 1)), partition->begin());
  std::ranges::copy(source.witness, &(*partition)[sizeof header]);
  const auto prove_in_parts_of = [&](std::uint32_t instances) {
    return make_partition_prover(make_cpu_prover(circuit), circuit, instances)
        ->prove(RawWitness{{partition, partition->data()}, partition->size()})
        .proof;
  };
  REQUIRE_FALSE(find_proof_fault(*circuit, source.instances(), prove_in_parts_of(4)));
  REQUIRE_THROWS_WITH(prove_in_parts_of(2), Catch::Contains("its share of the job's output"));
}

TEST_CASE("parts cover the instances with little padding", "[gkr]") {
  REQUIRE(next_part_instances(5000, 2048) == 2048);
  REQUIRE(next_part_instances(1025, 2048) == 1024);
  REQUIRE(next_part_instances(2000, 2048) == 2000);
  REQUIRE(next_part_instances(129, 2048) == 129);
}

}  // namespace proofmill::test
