#include <catch2/catch.hpp>
#include <future>

#include "math/field/sampling.hpp"
#include "math/ntt/ntt.hpp"
#include "proofs/groth16/matrix_builder.hpp"
#include "proofs/groth16/proof.hpp"
#include "proofs/groth16/quotient.hpp"
#include "systems/groth16/worker/host_key.hpp"
#include "tests/support/device.hpp"
#include "tests/support/proving.hpp"

namespace proofmill::test {
namespace {

using groth16::Form;

Bytes prove(Engine& engine, const Instance& instance, KeyUse use = KeyUse::once) {
  return engine.load(groth16::host_key(instance.key), use)
      ->prove(PackedWitness(instance.values, engine.witness_allocator()))
      .proof;
}

void require_proved(const Instance& instance, const gpu::Tuning& tuning) {
  const auto engine = open_engine(device(), tuning);
  REQUIRE(instance.accepts(prove(*engine, instance, KeyUse::once)));
  if (on_card()) REQUIRE(instance.accepts(prove(*engine, instance, KeyUse::resident)));
}

void require_proved_everywhere(const Instance& instance) {
  for (const gpu::Tuning& tuning : tunings()) require_proved(instance, tuning);
}

/// For each length, (a sum of that many inputs) · 1 = a wire of its own. A third of the inputs are bits.
Instance sums_of_lengths(const std::vector<std::uint32_t>& lengths, Form form) {
  using Fr = Bn254Fr;
  const std::uint32_t inputs = std::ranges::max(lengths);
  SeededRandom random(9);
  std::vector<U256> values{{1}};
  while (values.size() <= inputs)
    values.push_back(random.chance(0.3) ? U256{random.below(2)} : seeded_integer<Fr>(random));
  const auto coefficient = [](std::uint32_t wire) {
    return wire % 5 == 0 ? -Fr::one() : Fr::from_u64(wire % 7);
  };
  for (const std::uint32_t length : lengths) {
    Fr sum{};
    for (std::uint32_t wire = 1; wire <= length; ++wire)
      sum += Fr::from_plain(values[wire]) * coefficient(wire);
    values.push_back(sum.to_plain());
  }

  const unsigned log_domain = groth16::log_domain_for(CurveId::bn254, lengths.size(), 0);
  const auto matrix = [&](const auto& add_row, bool public_row) {
    return groth16::build_matrix(log_domain, groth16::DictionaryBuilder<Fr>(), [&](const auto& add) {
      for (std::uint32_t row = 0; row < lengths.size(); ++row) add_row(add, row);
      if (public_row) add(lengths.size(), 0, U256{1});
    });
  };
  const auto sum_row = [&](const auto& add, std::uint32_t row) {
    for (std::uint32_t wire = 1; wire <= lengths[row]; ++wire) add(row, wire, coefficient(wire).to_plain());
  };
  const groth16::Shape shape{CurveId::bn254, form, static_cast<std::uint32_t>(values.size()), 0, log_domain};
  return {{shape, matrix(sum_row, true),
           matrix([](const auto& add, std::uint32_t row) { add(row, 0, U256{1}); }, false),
           matrix([&](const auto& add, std::uint32_t row) { add(row, inputs + 1 + row, U256{1}); }, false)},
          values};
}

}  // namespace

TEST_CASE("dense circuits are proved in both forms, with domains exactly full and one over",
          "[groth16][device]") {
  const CurveId curve = GENERATE(CurveId::bn254, CurveId::bls12_381);
  const Form form = GENERATE(Form::snarkjs, Form::bellman);
  const auto [constraints, log_domain] =
      GENERATE(table<std::uint64_t, unsigned>({{1, 2}, {254, 8}, {255, 9}, {2500, 12}}));
  CAPTURE(curve, form, constraints);
  const Instance instance = Instance::of(groth16::generate_dense(curve, form, constraints, 1));
  REQUIRE(instance.shape.log_domain == log_domain);
  require_proved_everywhere(instance);
}

TEST_CASE("PoRep-shaped circuits are proved", "[groth16][device]") {
  require_proved_everywhere(Instance::of(groth16::generate_porep_shaped(GENERATE(1U, 3U, 100U, 12'000U), 2)));
}

TEST_CASE("rows of every length, from empty to forty thousand terms, are summed", "[groth16][device]") {
  require_proved_everywhere(sums_of_lengths({0, 1, 37, 38, 39, 1194, 1195, 1196, 40'000, 5},
                                            GENERATE(Form::snarkjs, Form::bellman)));
}

// Small enough for compute-sanitizer, and between them they launch every kernel of every group. Its racecheck
// takes minutes over them all, so each is a section that can be run alone.
TEST_CASE("small circuits of each kind are proved on every path", "[groth16][device][sanitize]") {
  for (std::size_t path = 0; path < tunings().size(); ++path) {
    DYNAMIC_SECTION("porep-" << path) {
      require_proved(Instance::of(groth16::generate_porep_shaped(1500, 1)), tunings()[path]);
    }
    DYNAMIC_SECTION("sums-" << path) {
      require_proved(sums_of_lengths({3, 50, 1300}, Form::snarkjs), tunings()[path]);
    }
  }
}

TEST_CASE("a witness with one wrong value gives a proof that fails", "[groth16][device]") {
  Instance instance = Instance::of(
      groth16::generate_dense(CurveId::bls12_381, GENERATE(Form::snarkjs, Form::bellman), 100, 3));
  instance.values.back() = {5};
  REQUIRE_FALSE(instance.accepts(prove(*open_engine(device()), instance)));
}

TEST_CASE("a witness of another size is refused", "[groth16][device]") {
  Instance instance = Instance::of(groth16::generate_dense(CurveId::bn254, Form::snarkjs, 10, 3));
  instance.values.pop_back();
  REQUIRE_THROWS_WITH(prove(*open_engine(device()), instance),
                      "the witness holds 12 values, but the key expects 13");
}

TEST_CASE("two proofs of one witness share no point", "[groth16][device]") {
  const Instance instance = Instance::of(groth16::generate_dense(CurveId::bn254, Form::snarkjs, 10, 4));
  const auto engine = open_engine(device());
  const auto decode = [&] {
    return groth16::Proof<Bn254>::decode(prove(*engine, instance)).value_or(groth16::Proof<Bn254>{});
  };
  const auto first = decode();
  const auto second = decode();
  REQUIRE((first.a != second.a && first.b != second.b && first.c != second.c));
}

TEST_CASE("several threads prove at once, each alternating between two resident keys", "[groth16][device]") {
  const std::array instances{Instance::of(groth16::generate_dense(CurveId::bn254, Form::snarkjs, 300, 5)),
                             Instance::of(groth16::generate_porep_shaped(3000, 6))};
  // On a card, few wide windows make the workspace too large for each lane to have its own.
  const auto engine = open_engine(device(), GENERATE(gpu::Tuning{}, gpu::Tuning{.windows = 12}));
  const std::array provers{engine->load(groth16::host_key(instances[0].key), KeyUse::once),
                           engine->load(groth16::host_key(instances[1].key), KeyUse::once)};
  std::vector<std::future<bool>> threads;
  threads.reserve(engine->concurrency());
  for (unsigned thread = 0; thread < engine->concurrency(); ++thread) {
    threads.push_back(std::async(std::launch::async, [&, thread] {
      bool valid = true;
      for (unsigned i = thread; i < thread + 4; ++i) {
        const Instance& instance = instances[i % 2];
        valid &= instance.accepts(
            provers[i % 2]->prove(PackedWitness(instance.values, engine->witness_allocator())).proof);
      }
      return valid;
    }));
  }
  for (auto& thread : threads) REQUIRE(thread.get());
}

TEST_CASE("the verifier refuses a proof with any byte changed, or with other signals", "[groth16]") {
  const Instance instance = Instance::of(
      groth16::generate_dense(GENERATE(CurveId::bn254, CurveId::bls12_381), Form::snarkjs, 5, 7));
  const Bytes proof = prove(*open_engine({DeviceChoice::Kind::cpu}), instance);
  REQUIRE(instance.accepts(proof));
  for (std::size_t i = 0; i < proof.size(); ++i) {
    Bytes changed = proof;
    changed[i] ^= std::byte{0x80};
    REQUIRE_FALSE(instance.accepts(changed));
  }
  REQUIRE_FALSE(instance.accepts(Bytes(proof.size())));
  REQUIRE_FALSE(instance.accepts({}));
  REQUIRE(instance.verifier->find_fault(PublicSignals{{1}}, proof) == "the pairing equation does not hold");
}

// A published bellman key takes the quotient's own coefficients, so they are checked against the definition
// here.
TEST_CASE("in bellman's form, the scalars are the coefficients of (a·b − c)/(xⁿ − 1)", "[groth16]") {
  using Fr = Bls12Fr;
  using Vector = Fr*;
  constexpr unsigned log_n = 4;
  constexpr std::size_t n = 1 << log_n;
  struct Steps : Ntt<Fr> {
    using Ntt::Ntt;
    std::array<std::array<Fr, n>, 3> rows{};
    void multiply_matrix(groth16::MatrixId id, groth16::RowUse use, Vector x, Vector y) const {
      for (std::size_t i = 0; i < n; ++i)
        groth16::RowOutput<Fr>{use, x, y}.put(i, rows[static_cast<std::size_t>(id)][i]);
    }
    static void multiply_by_index(Vector /*x*/, Fr /*j*/) { FAIL("only the sparse form has this step"); }
    static void make_scalar_pairs(Vector /*pairs*/, Vector /*du*/, Vector /*dv*/, Fr /*r*/) {
      FAIL("the same");
    }
    void forward(Vector x, Coset coset) const { Ntt::forward({x, n}, coset); }
    void inverse(Vector x, Coset coset) const { Ntt::inverse({x, n}, coset); }
    static void multiply(Vector out, Vector x, Vector y) {
      std::transform(x, x + n, y, out, std::multiplies{});
    }
    static void combine(Vector x, Fr j, Vector y, Fr k) {
      std::transform(x, x + n, y, x, [&](const Fr& u, const Fr& v) { return u * j + v * k; });
    }
  };

  SeededRandom random(8);
  std::array<std::array<Fr, n>, 2> polynomials{};
  for (auto& polynomial : polynomials)
    std::ranges::generate(polynomial, [&] { return seeded_element<Fr>(random); });
  std::array<Fr, 2 * n> product{};
  for (std::size_t i = 0; i < n * n; ++i)
    product[i / n + i % n] += polynomials[0][i / n] * polynomials[1][i % n];

  Steps steps(groth16::root_generator(Form::bellman), log_n);
  for (std::size_t i = 0; i < n; ++i) {
    std::array<Fr, 2> at{};
    for (std::size_t j = 0; j < 2 * n; ++j)
      at[j / n] += polynomials[j / n][j % n] * power(root_of_unity<Fr>(7, log_n), i * (j % n));
    const std::array values{at[0], at[1], at[0] * at[1]};
    for (std::size_t m = 0; m < 3; ++m) steps.rows[m][reverse_bits(i, log_n)] = {values[m].to_plain()};
  }
  std::array<Fr, n> scalars{};
  std::array<Fr, n> spare{};
  groth16::compute_quotient<Fr>({CurveId::bls12_381, Form::bellman, 0, 0, log_n}, steps,
                                std::vector<Vector>{scalars.data(), spare.data()});
  // c is the remainder of a·b, so the quotient is the product's upper half.
  for (std::size_t i = 0; i < n; ++i) REQUIRE(scalars[i].raw == product[n + i].to_plain());
}

}  // namespace proofmill::test
