// Provers that cheat, proofs that were changed, and the bits of security.

#include <catch2/catch.hpp>

#include "proofs/commitment/transcript.hpp"
#include "proofs/gkr/cpu/executor.hpp"
#include "proofs/gkr/proof/proof_file.hpp"
#include "proofs/gkr/soundness.hpp"
#include "proofs/gkr/steps/schedule.hpp"
#include "proofs/gkr/steps/wiring.hpp"
#include "proofs/gkr/verifier/verifier.hpp"
#include "tests/support/random_circuit.hpp"

namespace proofmill::test {
namespace {

using namespace gkr;

Bytes prove_file(const RandomCircuit& source, std::uint32_t part_instances) {
  const auto circuit = source.shared();
  return prove_instances(*make_cpu_prover(circuit), *circuit, source.instances(), part_instances).proof;
}

/// Proves `other` with a transcript that claims to be about `circuit`.
Bytes prove_in_disguise(const RandomCircuit& other, const Circuit& circuit) {
  auto disguised = std::make_shared<Circuit>(other.build());
  disguised->digest = circuit.digest;
  return prove_on_cpu(disguised, other.instances());
}

/// Why a verifier that has only the public inputs refuses the part. Empty if it accepts.
std::string public_fault(const Circuit& circuit, const Instances& whole, const Bytes& part) {
  return find_fault(circuit, PublicInputs(circuit, whole).instances(), part).value_or("");
}

/// The steps in which a prover uses inputs that differ from its witness in their first element.
struct Cheat {
  bool in_sumchecks = false;
  bool in_opening = false;
};

/// It always commits to the changed inputs, and gives the hash of the unchanged ones.
template <class F>
class CheatingExecutor : public cpu::Executor<F> {
 public:
  CheatingExecutor(std::span<const LayerView> views, Cheat cheat)
      : cpu::Executor<F>(best_isa(), views), cheat_(cheat) {}

  [[nodiscard]] commitment::Digest commit(const commitment::Plan& plan, F* table) {
    first_ = table;
    unchanged_ = *table;
    choose(true);
    const commitment::Digest root = cpu::Executor<F>::commit(plan, table);
    choose(cheat_.in_sumchecks);
    return root;
  }

  void begin(Phase phase) {
    if (phase == Phase::open) choose(cheat_.in_opening);
  }

 private:
  void choose(bool is_changed) { *first_ = is_changed ? unchanged_ + F::one() : unchanged_; }

  Cheat cheat_;
  F* first_ = nullptr;
  F unchanged_{};
};

template <class F>
Bytes prove_in(const Circuit& circuit, const Instances& instances, Cheat cheat) {
  const Wiring wiring(circuit, {});
  const auto views = wiring.views([](std::span<const std::byte> bytes) { return bytes.data(); });
  Buffer<std::byte> workspace(WorkspacePlan(circuit, instances.count, instances.private_values).bytes);
  CheatingExecutor<F> executor(views, cheat);
  Schedule<F, CheatingExecutor<F>> schedule(executor, circuit, circuit.coefficients.data(), instances, {},
                                            workspace.data());
  Bytes part(part_size(circuit, instances.count).max_bytes());
  part.resize(schedule.run(part).bytes);
  return part;
}

Bytes prove_with_cheat(const Circuit& circuit, const Instances& instances, Cheat cheat) {
  return with_fields(circuit.field, [&]<class Base, class F>() -> Bytes {
    if constexpr (ChallengeTraits<F>::serves_users) return prove_in<F>(circuit, instances, cheat);
    return {};
  });
}

/// One output, which is a random coefficient squared again and again.
Circuit repeated_squares(FieldId field, unsigned squarings) {
  CircuitBuilder builder(field);
  builder.take_inputs(1);
  builder.add({GateKind::sum, 0, 0, 0, coefficient_random});
  builder.end_layer(1);
  for (unsigned i = 0; i < squarings; ++i) {
    builder.add({GateKind::product, 0, 0, 0});
    builder.end_layer(1);
  }
  return std::move(builder).finish(1, 0);
}

}  // namespace

TEST_CASE("changing any byte of a GKR proof file or of the inputs makes verification fail", "[gkr]") {
  RandomCircuit source({GENERATE(from_range(gkr_fields)), 5, 3, 4, 6, 2});
  const Circuit circuit = source.build();
  Bytes file = prove_file(source, 4);
  PublicInputs publics(circuit, source.instances());
  const auto each_change_fails = [&](Bytes& changed, const Instances& known) {
    REQUIRE_FALSE(find_proof_fault(circuit, known, file));
    for (std::size_t i = 0; i < changed.size(); ++i) {
      const std::byte flip = std::byte{1} << (i + i / 8) % 8;
      changed[i] ^= flip;
      if (!find_proof_fault(circuit, known, file))
        FAIL("byte " << i << " of " << changed.size() << " is not checked");
      changed[i] ^= flip;
    }
  };
  each_change_fails(file, publics.instances());
  each_change_fails(publics.bytes, publics.instances());
  each_change_fails(source.witness, source.instances());
  for (std::size_t size = 0; size < file.size(); ++size)
    if (!find_proof_fault(circuit, publics.instances(), std::span(file).first(size)))
      FAIL(size << " bytes pass");
  file.push_back({});
  REQUIRE(find_proof_fault(circuit, publics.instances(), file));
}

TEST_CASE("the parts of a GKR proof cannot change places", "[gkr]") {
  const RandomCircuit source({FieldId::m31, 5, 4, 4, 6, 2});
  const auto circuit = source.shared();
  const auto half = [&](std::uint64_t first) {
    return prove_instances(*make_cpu_prover(circuit), *circuit, source.instances().slice(first, 2), 2).proof;
  };
  const std::uint64_t first = GENERATE(0U, 2U);
  Bytes file = half(first);
  append_proof(file, half(2 - first));
  const PublicInputs publics(*circuit, source.instances());
  REQUIRE(find_proof_fault(*circuit, publics.instances(), file).has_value() == (first != 0));
}

TEST_CASE("changing any gate makes a GKR proof fail, even for a prover that hides the change", "[gkr]") {
  const RandomCircuit source({GENERATE(FieldId::m31, FieldId::bn254), 5, 3, 5, 8});
  const auto circuit = source.shared();
  const Bytes part = prove_on_cpu(circuit, source.instances());
  unsigned caught = 0;
  for (std::size_t layer = 0; layer < source.levels.size(); ++layer) {
    for (std::size_t index = 2; index < source.levels[layer].gates.size(); ++index) {
      CAPTURE(layer, index);
      RandomCircuit changed = source;
      Gate& gate = changed.levels[layer].gates[index];
      if (gate.kind == GateKind::public_input) {
        gate.first ^= 1;
      } else {
        gate.coefficient = gate.coefficient == 3 ? 4 : 3;
      }
      REQUIRE(find_fault(changed.build(), source.instances(), part));

      // A change that alters no value leaves the proof as it was, and then it is true.
      const Bytes forged = prove_in_disguise(changed, *circuit);
      if (forged == part) continue;
      REQUIRE_FALSE(public_fault(*circuit, source.instances(), forged).empty());
      ++caught;
    }
  }
  REQUIRE(caught > circuit->gate_count() / 2);
}

TEST_CASE("a prover that cheats on an output is caught", "[gkr]") {
  const RandomCircuit source(seeded_shape(GENERATE(from_range(gkr_fields)), GENERATE(0, 3, 4)));
  const auto circuit = source.shared();
  RandomCircuit raised = source;

  SECTION("by adding one to it, and running every round honestly") {
    raised.levels.back().gates.push_back({GateKind::constant, 1});
    const Bytes forged = prove_in_disguise(raised, *circuit);
    REQUIRE(forged != prove_on_cpu(circuit, source.instances()));
    REQUIRE_THAT(public_fault(*circuit, source.instances(), forged), Catch::Contains("sumcheck"));
  }
  SECTION("by passing off one that must be zero as zero") {
    raised.levels.back().gates.push_back({GateKind::constant, 0});
    const Circuit unsatisfied = raised.build();
    const Bytes forged = prove_in_disguise(source, unsatisfied);
    REQUIRE_THAT(public_fault(unsatisfied, source.instances(), forged), Catch::Contains("sumcheck"));
  }
}

TEST_CASE("a prover that commits to one input and computes on another is caught", "[gkr]") {
  const RandomCircuit source(seeded_shape(GENERATE(from_range(gkr_fields)), GENERATE(0, 2, 4)));
  const Circuit circuit = source.build();
  const auto fault = [&](Cheat cheat) {
    return public_fault(circuit, source.instances(), prove_with_cheat(circuit, source.instances(), cheat));
  };
  REQUIRE_THAT(fault({.in_opening = true}), Catch::Contains("does not end in the committed inputs"));
  REQUIRE_THAT(fault({}), Catch::Contains("committed values do not have the claimed sum"));
}

TEST_CASE("a verifier with the witness refuses a valid proof for other private inputs", "[gkr]") {
  const RandomCircuit source({GENERATE(from_range(gkr_fields)), 2, 5});
  const auto circuit = source.shared();
  RandomCircuit other = source;
  other.witness[0] ^= std::byte{1};
  const Bytes part = prove_on_cpu(circuit, other.instances());
  REQUIRE(public_fault(*circuit, source.instances(), part).empty());
  REQUIRE_THAT(find_fault(*circuit, source.instances(), part).value_or(""), Catch::Contains("other inputs"));
}

TEST_CASE("a prover that names the witness's hash and proves other inputs is caught", "[gkr]") {
  const RandomCircuit source({GENERATE(from_range(gkr_fields)), 2, 5});
  const Circuit circuit = source.build();
  const Bytes part =
      prove_with_cheat(circuit, source.instances(), {.in_sumchecks = true, .in_opening = true});
  REQUIRE(public_fault(circuit, source.instances(), part).empty());
  REQUIRE_THAT(find_fault(circuit, source.instances(), part).value_or(""),
               Catch::Contains("does not end in the inputs"));
}

TEST_CASE("the transcript starts with a chain of more hashes than the circuit has layers", "[gkr]") {
  const auto [layers, hashes] = GENERATE(std::pair{1U, 1024U}, std::pair{5000U, 5001U});
  commitment::Transcript delayed;
  delayed.delay(layers);
  commitment::Transcript chained;
  for (unsigned i = 0; i < hashes; ++i) chained.absorb({});
  REQUIRE(delayed.draw() == chained.draw());

  // Two circuits that claim one digest start apart only if their depth decides the chain's length.
  const Circuit shallow = repeated_squares(FieldId::m31, 1100);
  Circuit deep = repeated_squares(FieldId::m31, 1101);
  deep.digest = shallow.digest;
  REQUIRE(initial_transcript(shallow, 1, {}, {}) != initial_transcript(deep, 1, {}, {}));
}

TEST_CASE("a part of any size has 100 bits of security", "[gkr]") {
  const Circuit circuit = make_idle_circuit(GENERATE(from_range(gkr_fields)), GENERATE(2U, 10U, 23U));
  for (std::uint64_t count = 1; count <= max_part_instances(circuit); count *= 2) {
    CAPTURE(field_name(circuit.field), circuit.inputs, count);
    REQUIRE(security_bits(circuit, count) >= 100);
  }
}

TEST_CASE("a circuit whose degree in its random coefficients costs it 100 bits is refused", "[gkr]") {
  const auto [field, most] =
      GENERATE(std::pair{FieldId::m31, 22U}, std::pair{FieldId::gf2, 27U}, std::pair{FieldId::bn254, 31U});
  const Circuit allowed = repeated_squares(field, most);
  REQUIRE(allowed.random_degree == 1U << most);
  REQUIRE_NOTHROW(require_sound(allowed, "it"));
  REQUIRE(security_bits(allowed, 1) >= 100);

  const auto refused = std::make_shared<Circuit>(repeated_squares(field, most + 1));
  REQUIRE_THROWS_WITH(require_sound(*refused, "it"), Catch::Contains("100 bits"));
  const Bytes zero(element_bytes(field));
  REQUIRE_THAT(public_fault(*refused, {zero, 1, 1}, prove_on_cpu(refused, {zero, 1, 1})),
               Catch::Contains("100 bits"));
}

}  // namespace proofmill::test
