// The card's kernels and their order of launches, run on the CPU.

#include <catch2/catch.hpp>

#include "proofs/gkr/verifier/verifier.hpp"
#include "tests/support/emulated_queue.hpp"
#include "tests/support/random_circuit.hpp"

// The emulation's macros must come after every library's header, and before the kernels.
#include "tests/support/emulated_cuda.hpp"

// The kernels.
#include "gpu/gkr/executor.cuh"

namespace proofmill::test {
namespace {

using namespace gkr;

static_assert(card::block_threads == EmulatedCard::threads);

struct Emulated {
  Bytes part;
  std::optional<std::uint32_t> unsatisfied;
  std::size_t launches = 0;
};

/// The workspace starts with arbitrary bytes, as a card's does, and must not be overrun.
Emulated emulate(const Circuit& circuit, const Instances& instances, const Tuning& tuning) {
  const auto place = [&](gpu::Arena& arena, const card::ResidentCircuit::Upload& upload) {
    return card::ResidentCircuit(circuit, Wiring(circuit, tuning), tuning, arena, upload);
  };
  gpu::Arena measure;
  place(measure, [](void*, std::span<const std::byte>) {});
  Bytes memory(measure.used());
  gpu::Arena arena(memory.data(), memory.size());
  const card::ResidentCircuit resident = place(arena, [](void* to, std::span<const std::byte> bytes) {
    std::ranges::copy(bytes, static_cast<std::byte*>(to));
  });

  EmulatedProofQueue queue(
      {0, card::workspace_bytes(circuit, instances.count, instances.private_values, tuning)}, 1);
  Bytes part(part_size(circuit, instances.count).max_bytes());
  const std::size_t earlier_launches = EmulatedCard::get().launches();
  const PartOutcome outcome = with_fields(circuit.field, [&]<class Base, class F>() {
    return card::run_part<F>(queue, resident, instances, queue.take_workspace(), part);
  });
  REQUIRE_FALSE(queue.was_overrun());
  part.resize(outcome.bytes);
  return {part, outcome.unsatisfied, EmulatedCard::get().launches() - earlier_launches};
}

}  // namespace

TEST_CASE("the card's SHA-256 equals OpenSSL's at every length and alignment", "[gkr][emulation]") {
  alignas(16) std::array<std::uint32_t, 260> words{};
  SeededRandom random(256);
  for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(random.next());
  for (std::uint32_t count = 0; count <= 256; ++count) {
    for (const std::uint32_t* first : {words.data(), words.data() + 1}) {
      CAPTURE(count);
      REQUIRE(std::ranges::equal(card::sha256_of_words(first, count).word,
                                 HostPlatform::sha256(first, count).word));
    }
  }
}

TEST_CASE("the emulated kernels give the CPU's proof on seeded random circuits", "[gkr][emulation]") {
  const FieldId field = GENERATE(from_range(gkr_fields));
  for (std::uint64_t seed = 0; seed < (field == FieldId::m31 ? 12U : 5U); ++seed) {
    const RandomCircuit source(seeded_shape(field, seed));
    const auto circuit = source.shared();
    const Bytes expected = prove_on_cpu(circuit, source.instances());
    for (const Tuning& tuning : {Tuning{}, tight_tuning, Tuning{.log_whole_eq = 3, .long_row = 1}}) {
      CAPTURE(field_name(field), seed, tuning.long_row);
      if (tuning.long_row == 1 && source.shape.instances > 2) continue;
      const Emulated emulated = emulate(*circuit, source.instances(), tuning);
      REQUIRE_FALSE(emulated.unsatisfied);
      REQUIRE(emulated.part == expected);
    }
  }
}

TEST_CASE("the emulated kernels give the CPU's proof with more instances than threads", "[gkr][emulation]") {
  const RandomCircuit source({GENERATE(FieldId::m31, FieldId::gf2), 2, 1500, 2, 6, 1});
  const auto circuit = source.shared();
  const Tuning tuning = GENERATE(Tuning{}, Tuning{.log_block_work = 5, .log_round_blocks = 1});
  REQUIRE(emulate(*circuit, source.instances(), tuning).part == prove_on_cpu(circuit, source.instances()));
}

TEST_CASE("the emulated kernels give the CPU's proof of a benchmark's layer", "[gkr][emulation]") {
  const auto circuit =
      std::make_shared<Circuit>(make_benchmark_layer(GENERATE(from_range(gkr_table_fields)), 9, 1));
  Bytes inputs(instance_bytes(*circuit, circuit->inputs));
  fill_with_elements(circuit->field, inputs, 1);
  const Instances instances{inputs, 1, circuit->inputs};
  REQUIRE(emulate(*circuit, instances, tight_tuning).part == prove_on_cpu(circuit, instances));
}

// 2^12 columns are the fewest that take two passes of the transform, and a second level.
TEST_CASE("the emulated kernels give the CPU's commitment over two levels", "[gkr][emulation]") {
  const auto [field, count] = GENERATE(std::pair{FieldId::m31, 512U}, std::pair{FieldId::bn254, 128U});
  const auto circuit = std::make_shared<Circuit>(make_idle_circuit(field, 10));
  REQUIRE(InputPlan(*circuit, log_padded(count)).plan.levels.size() == 2);
  Bytes inputs(count * instance_bytes(*circuit, circuit->inputs));
  fill_with_elements(field, inputs, 1);
  const Instances instances{inputs, count, circuit->inputs};
  const bool is_same = emulate(*circuit, instances, {}).part == prove_on_cpu(circuit, instances);
  REQUIRE(is_same);
}

TEST_CASE("small layers take no launches of their own", "[gkr][emulation]") {
  const auto launches = [](unsigned layers) {
    const RandomCircuit source({FieldId::m31, 1, 2, layers, 2});
    return emulate(source.build(), source.instances(), {}).launches;
  };
  REQUIRE(launches(20) == launches(2));
}

TEST_CASE("the emulated kernels find the first instance that is not satisfied", "[gkr][emulation]") {
  CircuitBuilder builder(FieldId::m31);
  builder.take_inputs(1);
  builder.add({GateKind::sum, 0, 0, 0, coefficient_random});
  builder.end_layer(1);
  const Circuit circuit = std::move(builder).finish(1, 1);
  const std::array<std::uint32_t, 6> inputs{0, 0, 0, 9, 0, 9};
  REQUIRE(emulate(circuit, {std::as_bytes(std::span(inputs)), inputs.size(), 1}, {}).unsatisfied == 3);
}

}  // namespace proofmill::test
