#include "systems/groth16/worker/sparse_optimiser.hpp"

#include <algorithm>
#include <optional>

#include "base/log.hpp"
#include "gpu/groth16/butterfly_device.hpp"
#include "math/field/sampling.hpp"
#include "proofs/groth16/cpu_prover.hpp"
#include "proofs/groth16/prepared_key.hpp"
#include "proofs/groth16/sparse/sparse_key.hpp"
#include "systems/groth16/worker/host_key.hpp"

namespace proofmill::groth16 {
namespace {

// At 2^27 an H100 takes about 16 minutes for 94 butterflies a row, and then saves about 0.25 s a proof. So
// one proof saves the time of a butterfly for every 41 rows. Both times are mostly field products, so the
// same ratio is used for other cards and for the CPU.
constexpr std::uint64_t rows_to_save_a_butterfly = 41;

/// The share of the progress that each of the two checking proofs is given.
constexpr double check_share = 0.05;

/// Writes or reads a checkpoint, depending on the type of `file`.
void transfer_checkpoint(auto& file, auto& stages_done, auto& key) {
  file.value(stages_done);
  file.array(key.h.points);
  file.array(key.l.points);
}

class SparseOptimiser final : public KeyOptimiser {
 public:
  explicit SparseOptimiser(SparseCircuit circuit) : circuit_(std::move(circuit)) {}

  [[nodiscard]] std::optional<std::uint64_t> proofs_to_repay() const override {
    if (!circuit_.repays) return std::nullopt;
    return estimate_butterflies(circuit_.shape, circuit_.terms) * rows_to_save_a_butterfly /
           circuit_.shape.domain();
  }

  [[nodiscard]] bool gains_on(std::uint64_t witness_bytes) const override {
    return witness_bytes <= circuit_.max_gaining_witness_bytes;
  }

  [[nodiscard]] std::uint64_t peak_bytes() const override {
    Shape sparse = circuit_.shape;
    sparse.form = sparse_form_of(sparse.form);
    const std::uint64_t growth = (sparse.h_size() - sparse.domain()) * sizeof(Affine<Bls12G1>);
    const std::uint64_t reference_bytes = 2 * sizeof(std::uint32_t) * circuit_.shape.domain();
    return circuit_.key_bytes + growth +
           std::max({circuit_.sample_bytes + reference_bytes, cpu_host_needs(sparse, 0).loaded_bytes,
                     conversion_bytes(circuit_.shape, circuit_.terms) + gpu::butterfly_device_bytes});
  }

  [[nodiscard]] std::shared_ptr<const HostKey> optimise(const Engine& engine,
                                                        OptimisationContext& context) const override {
    const PackedWitness witness = circuit_.make_check_witness();
    // A checkpoint may be the cause of a first failure, so the second try starts from the beginning.
    for (const bool may_resume : {true, false}) {
      AnyKey key = read_ordinary(context);
      const Bytes expected = prove_unblinded(key, witness, [&] { context.step(0); });
      const Conversion conversion =
          std::visit([&](auto& typed) { return convert(typed, engine, context, may_resume); }, key.key);
      if (conversion != Conversion::checkpoint_damaged &&
          prove_unblinded(key, witness, [&] { context.step(1 - check_share); }) == expected)
        return host_key(std::move(key));
      context.delete_checkpoint();
      if (conversion == Conversion::from_beginning) break;
      log_at(LogLevel::warning, {}, "a partly optimised key is damaged, so its optimisation starts again");
    }
    throw environment_error("its sparse form and its ordinary form give different proofs");
  }

 private:
  enum class Conversion : std::uint8_t { from_beginning, resumed, checkpoint_damaged };

  [[nodiscard]] AnyKey read_ordinary(OptimisationContext& context) const {
    context.step(0);
    AnyKey key;
    if (context.read_ordinary([&](PreparedReader& file) { key = read_prepared_key(file, circuit_.shape); }))
      return key;
    return circuit_.read_key(context.stop());
  }

  /// Converts the key in place. It is of no use after `checkpoint_damaged`.
  template <class Curve>
  [[nodiscard]] Conversion convert(ProvingKey<Curve>& key, const Engine& engine, OptimisationContext& context,
                                   bool may_resume) const {
    const Reference reference = circuit_.choose_reference(key.circuit, context.stop());
    context.step(check_share);
    if (!key.h.logarithms.empty()) {
      key = std::get<ProvingKey<Curve>>(make_sparse_test_key({std::move(key)}, reference).key);
      return Conversion::from_beginning;
    }

    SparseStages<Curve> stages;
    bool is_overwritten = false;
    const auto read_checkpoint = [&](PreparedReader& file) {
      is_overwritten = true;
      transfer_checkpoint(file, stages.done, key);
      if (stages.done == 0 || stages.done > 3 || key.h.size() != h_size_after(circuit_.shape, stages.done) ||
          key.l.size() != circuit_.shape.wires)
        throw file.damaged("a length is wrong");
    };
    const bool resumed = may_resume && context.read_checkpoint(read_checkpoint);
    if (is_overwritten && !resumed) return Conversion::checkpoint_damaged;
    stages.on_stage = [&](unsigned done, const ProvingKey<Curve>& so_far) {
      context.write_checkpoint((so_far.h.size() + so_far.l.size()) * sizeof(Affine<typename Curve::G1>),
                               [&](PreparedWriter& file) { transfer_checkpoint(file, done, so_far); });
    };

    const auto device = engine.card() != nullptr ? gpu::make_butterfly_device<Curve>(*engine.card())
                                                 : cpu_butterfly_device<Curve>();
    key = make_sparse_key(
        std::move(key), reference, *device,
        [&](double share) { context.step(check_share + share * (1 - 2 * check_share)); }, stages);
    return resumed ? Conversion::resumed : Conversion::from_beginning;
  }

  SparseCircuit circuit_;
};

/// Bits, with a full-size value at every 64th wire.
PackedWitness make_random_witness(const Shape& shape) {
  const auto read = [](std::size_t first, std::span<U256> values) {
    for (std::size_t wire = first; U256& value : values) {
      SeededRandom random(wire);
      value = wire % 64 == 1 ? seeded_integer<Bn254Fr>(random) : U256{wire == 0 ? 1 : random.below(2)};
      ++wire;
    }
  };
  return {shape.wires, read, allocate_pageable};
}

}  // namespace

// Each row whose factors are not small costs the sparse form of such a key two full-size scalars, where the
// ordinary form has one. So it gains only on witnesses that are nearly all bits. A zkey stores a term in 44
// bytes. Its c is a·b whatever the witness, so any witness can check the conversion.
SparseCircuit sparse_circuit_without_samples(const Shape& shape, std::uint64_t file_bytes,
                                             std::function<AnyKey(const std::stop_token&)> read_key) {
  constexpr unsigned least_log_domain_that_repays = 18;
  const std::uint64_t witness_bytes = PackedWitness::max_bytes(shape.wires);
  return {.shape = shape,
          .terms = file_bytes / 44 / 3,  // The terms are about a third of such a file.
          .key_bytes = file_bytes + witness_bytes / 16,
          .sample_bytes = witness_bytes / 16,
          .repays = shape.log_domain >= least_log_domain_that_repays,
          .max_gaining_witness_bytes = witness_bytes / 16,
          .read_key = std::move(read_key),
          .choose_reference = reference_of_zeros,
          .make_check_witness = [shape] { return make_random_witness(shape); }};
}

std::unique_ptr<const KeyOptimiser> make_sparse_optimiser(SparseCircuit circuit) {
  return std::make_unique<const SparseOptimiser>(std::move(circuit));
}

}  // namespace proofmill::groth16
