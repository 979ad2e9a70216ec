#include "systems/groth16/worker/sparse_optimiser.hpp"

#include <catch2/catch.hpp>
#include <latch>
#include <thread>

#include "proofs/groth16/cpu_prover.hpp"
#include "proofs/groth16/generated/recipe.hpp"
#include "proofs/groth16/verifier.hpp"
#include "systems/groth16/worker/host_key.hpp"
#include "systems/groth16/worker/key_source.hpp"
#include "tests/support/device.hpp"
#include "tests/support/node_rig.hpp"
#include "tests/support/product_circuit.hpp"
#include "tests/support/scratch_folder.hpp"
#include "worker/keys/prepared_store.hpp"

namespace proofmill::test {
namespace {

/// A small key whose H and L are points, so that its sparse form is made as a published key's is.
class SparseSource final : public groth16::KeySource {
 public:
  SparseSource() : SparseSource(ProductCircuit<Bn254>(13, 2)) {}

  [[nodiscard]] std::shared_ptr<const HostKey> read_key() const override { return groth16::host_key(key()); }
  [[nodiscard]] const KeyOptimiser* optimiser() const override { return optimiser_.get(); }
  [[nodiscard]] groth16::AnyKey key() const { return {with_h_and_l_as_points<Bn254>(circuit.key())}; }

  ProductCircuit<Bn254> circuit;
  std::vector<std::uint64_t> samples{1, 2, 3};
  bool check_is_satisfying = true;

 private:
  explicit SparseSource(const ProductCircuit<Bn254>& made)
      : KeySource({.name = "product", .key_bytes = mib, .fingerprint = "cd"}, made.key().shape()),
        circuit(made),
        optimiser_(groth16::make_sparse_optimiser(
            {.shape = shape(),
             .read_key = [this](const std::stop_token&) { return key(); },
             .choose_reference = [this](const groth16::Circuit&,
                                        const std::stop_token&) { return circuit.reference(samples); },
             .make_check_witness =
                 [this] {
                   std::vector<U256> values = circuit.values(9, false);
                   if (!check_is_satisfying) values.back() = U256{12345};
                   return PackedWitness(values, allocate_pageable);
                 }})) {}

  std::unique_ptr<const KeyOptimiser> optimiser_;
};

/// Keeps the checkpoint in a folder, and stops the work once it has written `stop_after` of them.
class StagedContext final : public OptimisationContext {
 public:
  void step(double /*share*/) override {
    if (stop_after == written) throw environment_error("stopped");
  }
  [[nodiscard]] std::stop_token stop() const override { return {}; }
  [[nodiscard]] bool read_ordinary(const Read& /*read*/) override { return false; }
  void delete_checkpoint() override { std::filesystem::remove(path()); }

  void write_checkpoint(std::uint64_t /*bytes*/, const Write& write) override {
    OutputFile out(path());
    PreparedWriter file(out, "cd", {});
    write(file);
    out.commit_without_sync();
    ++written;
  }

  [[nodiscard]] bool read_checkpoint(const Read& read) override {
    try {
      PreparedReader file(path(), "cd");
      read(file);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  [[nodiscard]] std::filesystem::path path() const { return folder_.path() / "checkpoint"; }

  std::optional<unsigned> stop_after;
  unsigned written = 0;

 private:
  ScratchFolder folder_;
};

}  // namespace

TEST_CASE("an interrupted sparse form resumes, or starts again if its checkpoint is of no use",
          "[groth16][sparse][optimise][device]") {
  const auto source = std::make_shared<SparseSource>();
  const auto engine = open_engine(device());
  StagedContext context;
  const auto interrupt_after = [&](unsigned stages) {
    context.stop_after = stages;
    REQUIRE_THROWS_WITH(source->optimiser()->optimise(*engine, context), "stopped");
    context.stop_after.reset();
  };
  unsigned expected_checkpoints = 3;
  SECTION("after each stage") {
    for (const unsigned stages : {1U, 2U, 3U}) interrupt_after(stages);
  }
  SECTION("cut short") {
    interrupt_after(1);
    resize_file(context.path(), file_size(context.path()) - 1);
    expected_checkpoints = 1 + 3;
  }
  SECTION("from another reference, which only the check can see") {
    interrupt_after(3);
    source->samples = {7, 7};
    expected_checkpoints = 3 + 3;
  }
  const auto made = source->optimiser()->optimise(*engine, context);
  REQUIRE(context.written == expected_checkpoints);
  const groth16::AnyKey& sparse = groth16::proving_key_of(*made);
  REQUIRE(sparse.shape().form == groth16::Form::sparse_bellman);
  const PackedWitness witness = source->circuit.witness(20, false);
  REQUIRE(prove_unblinded(sparse, witness, [] {}) == prove_unblinded(source->key(), witness, [] {}));
}

TEST_CASE("a sparse form whose check differs from the ordinary form's is refused",
          "[groth16][sparse][optimise]") {
  const auto source = std::make_shared<SparseSource>();
  source->check_is_satisfying = false;  // The two forms agree only on satisfying witnesses.
  StagedContext context;
  REQUIRE_THROWS_WITH(source->optimiser()->optimise(*open_engine(device()), context),
                      Catch::Contains("different proofs"));
  REQUIRE_FALSE(exists(context.path()));
}

TEST_CASE("a node makes a sparse form, and proves with it before and after a restart",
          "[groth16][sparse][optimise][device]") {
  const ScratchFolder folder;
  const auto source = std::make_shared<SparseSource>();
  for (const bool is_first_start : {true, false}) {
    Rig rig({open_engine(device())}, 4096 * mib,
            {.prepared_folder = folder.path(), .prepared_bytes = 64 * mib});
    rig.node.apply(Preload{CircuitId{1}, source, is_first_start}, rig.now);
    rig.advance();
    rig.finish();
    REQUIRE(rig.report().keys.at(0).optimisation == Optimisation::done);
    rig.node.apply(StartAttempt{{AttemptId{1}, {}, CircuitId{1}},
                                source,
                                std::make_shared<ReadyWitness>(source->circuit.witness(30))},
                   rig.now);
    rig.advance();
    rig.finish();
    const AttemptResult& result = rig.result(1);
    REQUIRE_FALSE(groth16::make_verifier(groth16::verifying_key(source->key()))
                      ->find_fault(result.signals, result.proof));
  }
  const PreparedStore store(folder.path(), mib);
  REQUIRE(store.contains(source->slice({.may_optimise = true})->facts(), StoredForm::optimised));
  REQUIRE_FALSE(store.contains(source->slice({})->facts(), StoredForm::optimised));
}

TEST_CASE("a sparse form is finished on a device that never runs out of proofs",
          "[groth16][sparse][optimise][device]") {
  const auto engine = open_engine(device());
  const groth16::Recipe recipe{groth16::Recipe::Kind::dense, CurveId::bn254, on_card() ? 2'000'000U : 20U, 1};
  const auto prover = engine->load(groth16::host_key(make_key(recipe)), KeyUse::resident);
  const Witness witness = make_witness(recipe, 1, engine->witness_allocator());
  std::latch busy(engine->concurrency());
  std::vector<std::jthread> provers;
  provers.reserve(engine->concurrency());
  for (unsigned i = 0; i < engine->concurrency(); ++i) {
    provers.emplace_back([&](const std::stop_token& stop) {
      busy.count_down();
      while (!stop.stop_requested()) static_cast<void>(prover->prove(witness));
    });
  }
  busy.wait();
  const auto source = std::make_shared<SparseSource>();
  StagedContext context;
  REQUIRE(groth16::proving_key_of(*source->optimiser()->optimise(*engine, context)).shape().form ==
          groth16::Form::sparse_bellman);
}

TEST_CASE("a 32 GiB PoRep's sparse form repays its making after about 16 minutes of savings",
          "[groth16][sparse][optimise]") {
  const groth16::Shape shape{CurveId::bls12_381, groth16::Form::bellman, 130'170'221, 327, 27};
  const auto optimiser =
      groth16::make_sparse_optimiser({.shape = shape, .terms = 722'388'891, .repays = true});
  REQUIRE(static_cast<double>(optimiser->proofs_to_repay().value()) * 0.25 == Approx(16 * 60).epsilon(0.05));
}

}  // namespace proofmill::test
