#include "proofs/groth16/sparse/sparse_key.hpp"

#include <catch2/catch.hpp>

#include "gpu/groth16/butterfly_device.hpp"
#include "proofs/groth16/partial_sum.hpp"
#include "proofs/groth16/prepared_key.hpp"
#include "proofs/groth16/slice.hpp"
#include "systems/groth16/worker/host_key.hpp"
#include "tests/support/device.hpp"
#include "tests/support/product_circuit.hpp"
#include "tests/support/proving.hpp"
#include "tests/support/scratch_folder.hpp"

namespace proofmill::test {
namespace {

/// A shard's result is the proof before it is blinded, so the shard that has the whole key gives a proof with
/// the blinding fixed.
Bytes prove_share(const groth16::AnyKey& key, Share share, const PackedWitness& witness,
                  const gpu::Tuning& tuning = {}) {
  const auto engine = open_engine(device(), tuning);
  return engine->load(groth16::host_key(slice_key(key, share)), KeyUse::resident)->prove(witness).proof;
}

Bytes prove_whole(const groth16::AnyKey& key, const PackedWitness& witness, const gpu::Tuning& tuning = {}) {
  Bytes sum = prove_share(key, {}, witness, tuning);
  REQUIRE(groth16::is_from_sparse_form(sum) == is_sparse(key.shape().form));
  if (is_sparse(key.shape().form)) sum.pop_back();
  return sum;
}

groth16::Form generate_form() { return GENERATE(groth16::Form::bellman, groth16::Form::snarkjs); }

template <class Curve>
std::unique_ptr<groth16::ButterflyDevice<Curve>> butterfly_device() {
  return on_card() ? gpu::make_butterfly_device<Curve>(device().card)
                   : groth16::cpu_butterfly_device<Curve>();
}

}  // namespace

TEMPLATE_TEST_CASE("with the blinding fixed, a sparse key gives the ordinary key's proof for any reference",
                   "[groth16][sparse][device]", Bn254, Bls12) {
  const std::uint32_t constraints = GENERATE(1U, 61U, 62U, 300U);
  const ProductCircuit<TestType> circuit(constraints, constraints, generate_form());
  std::vector<groth16::Reference> references(5);
  references[4] = reference_of_zeros(circuit.typed(circuit.key()).circuit);
  references[1] = circuit.reference({1, 2, 3, 4, 5, 6});
  references[2].a = circuit.reference({7, 7}).a;
  references[3].b = circuit.reference({7, 7}).b;
  const groth16::AnyKey ordinary = circuit.key();
  for (const PackedWitness& witness : {circuit.witness(7), circuit.witness(8), circuit.witness(9, false)}) {
    const Bytes expected = prove_whole(ordinary, witness);
    for (const groth16::Reference& reference : references)
      REQUIRE(prove_whole(make_sparse_test_key(circuit.key(), reference), witness) == expected);
  }
  const groth16::AnyKey sparse = make_sparse_test_key(circuit.key(), references[1]);
  for (const gpu::Tuning& tuning : tunings())
    REQUIRE(prove_whole(sparse, circuit.witness(8), tuning) == prove_whole(ordinary, circuit.witness(8)));
}

TEST_CASE("a sparse key's shards add up to a valid proof, but not for an unsatisfying witness",
          "[groth16][sparse][device]") {
  const ProductCircuit<Bls12> circuit(100, 3, generate_form());
  const groth16::AnyKey sparse = make_sparse_test_key(circuit.key(), circuit.reference({1, 2, 3, 4}));
  const ScratchFolder folder;
  OutputFile out(folder.path() / "key");
  PreparedWriter writer(out, "ab", {});
  write_prepared_key(sparse, writer);
  out.commit_without_sync();
  const auto is_accepted = [&](const std::vector<U256>& values) {
    std::vector<Bytes> sums;
    sums.reserve(3);
    const PackedWitness witness(values, allocate_pageable);
    for (std::uint32_t index = 0; index < 3; ++index) {
      PreparedReader file(folder.path() / "key", "ab");
      auto slice = groth16::host_key(read_prepared_slice(file, sparse.shape(), Share::even(index, 3)));
      const auto engine = open_engine(device());
      sums.push_back(engine->load(slice, KeyUse::resident)->prove(witness).proof);
      REQUIRE(sums.back() == prove_share(sparse, Share::even(index, 3), witness));
    }
    const auto proof = groth16::add_partial_sums(
        CurveId::bls12_381, std::vector<std::span<const std::byte>>(sums.begin(), sums.end()));
    const PublicSignals signals{values[1], values[2]};
    return !groth16::make_verifier(groth16::verifying_key(sparse))->find_fault(signals, proof.value());
  };
  std::vector<U256> values = circuit.values(5);
  REQUIRE(is_accepted(values));
  values.back() = U256{12345};
  REQUIRE_FALSE(is_accepted(values));
}

TEST_CASE("the rows that equal the reference have no scalar, and the commonest pair is the reference",
          "[groth16][sparse]") {
  const ProductCircuit<Bn254> circuit(253, 5);
  const auto share = [&](const groth16::Reference& reference, std::uint64_t seed) {
    return h_nonzero_share(decltype(circuit)::typed(make_sparse_test_key(circuit.key(), reference)).circuit,
                           circuit.witness(seed));
  };
  REQUIRE(share({}, 1) > 0.5);
  REQUIRE(share(circuit.reference({2, 1, 1, 2, 1}), 1) == 0);
  REQUIRE(share(circuit.reference({2, 1, 1, 2, 1}), 2) > 0);
  REQUIRE(circuit.reference({1}).a.is_zero());
}

TEMPLATE_TEST_CASE("a sparse key made from points equals the one derived from the logarithms",
                   "[groth16][sparse][device]", Bn254, Bls12) {
  const ProductCircuit<TestType> circuit(GENERATE(1U, on_card() ? 5000U : 29U), 2, generate_form());
  const groth16::Reference reference =
      GENERATE(false, true) ? circuit.reference({1, 2, 3}) : groth16::Reference{};
  std::vector<double> progress;
  const auto made =
      make_sparse_key(with_h_and_l_as_points<TestType>(circuit.key()), reference,
                      *butterfly_device<TestType>(), [&](double share) { progress.push_back(share); });
  const auto expected = with_h_and_l_as_points<TestType>(make_sparse_test_key(circuit.key(), reference));
  REQUIRE(std::ranges::equal(made.h.points, expected.h.points));
  REQUIRE(std::ranges::equal(made.l.points, expected.l.points));
  REQUIRE(std::ranges::is_sorted(progress));
  REQUIRE(progress.back() > 0.9);
}

}  // namespace proofmill::test
