#include <fmt/core.h>

#include <algorithm>

#include "coordinator/systems/proof_system.hpp"
#include "proofs/groth16/circom/json.hpp"
#include "proofs/groth16/circom/zkey.hpp"
#include "proofs/groth16/verifier.hpp"

namespace proofmill {
namespace {

Digest fingerprint_of(const groth16::Shape& shape, const groth16::AnyVerifyingKey& key) {
  Hasher hasher;
  const auto add = [&](const auto&... values) { (hasher.add(std::as_bytes(std::span(&values, 1))), ...); };
  add(shape.wires, shape.log_domain);
  std::visit(
      [&](const auto& typed) {
        add(typed.alpha, typed.beta, typed.gamma, typed.delta);
        hasher.add(std::as_bytes(std::span(typed.inputs)));
      },
      key);
  return hasher.finish();
}

class Groth16Circuit final : public OpenCircuit {
 public:
  Groth16Circuit(CircuitSpec spec, const groth16::AnyVerifyingKey& key) : spec_(std::move(spec)) {
    verifier = groth16::make_verifier(key);
    fingerprint = fingerprint_of(spec_.shape, key);
  }

  /// Each input is a partition as it stands.
  [[nodiscard]] Split split(Split request, const FarmRoom& /*room*/, BlobStore& /*store*/) const override {
    for (const Input& input : request.inputs) {
      if (input.kind == Input::Kind::unreadable) continue;
      if (input.kind == Input::Kind::raw)
        throw bad_input(fmt::format("{} is neither a witness nor an input JSON", input.name));
      if (input.kind == Input::Kind::json && !spec_.program) {
        throw bad_input(
            fmt::format("{} is an input JSON, but {} has no witness program", input.name, spec_.name),
            "add the circuit with --wasm, or submit .wtns files");
      }
      if (input.has_range() == spec_.recipe.has_value())
        throw bad_input("a generated circuit takes seeds, and no other circuit does");
    }
    return request;
  }

  [[nodiscard]] Expectation expect(const Input& input, const BlobHold& blob) const override {
    if (const auto& recipe = spec_.recipe) return {groth16::signals_of(*recipe, input.seed)};
    if (input.kind == Input::Kind::json) return {std::nullopt, input.digest};
    PublicSignals signals(spec_.shape.public_signals);
    const Bytes bytes = blob->read(input.offset, signals.size() * sizeof(U256));
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(signals)).begin());
    return {std::move(signals), input.digest};
  }

 private:
  CircuitSpec spec_;
};

class Groth16System final : public ProofSystem {
 public:
  [[nodiscard]] std::shared_ptr<const OpenCircuit> open(CircuitSpec& spec,
                                                        std::span<const BlobHold> files) const override {
    const auto& recipe = spec.recipe;
    spec.shape = recipe ? groth16::shape_of(*recipe) : circom::Zkey(files[0]->path).shape();
    spec.key_bytes = recipe ? groth16::key_bytes_of(*recipe) : DiskFile::open_to_read(files[0]->path).size();
    spec.work = spec.shape.domain();
    return std::make_shared<const Groth16Circuit>(spec, read_verifying_key(recipe, files));
  }

  [[nodiscard]] Output join(std::span<const std::byte> /*closing*/,
                            std::span<const PartitionResult> /*results*/) const override {
    throw bad_input("a Groth16 job has a proof for each input, and no joined output");
  }

 private:
  /// The known-answer test has a recipe and no file.
  static groth16::AnyVerifyingKey read_verifying_key(const std::optional<groth16::Recipe>& recipe,
                                                     std::span<const BlobHold> files) {
    if (!recipe) return circom::Zkey(files[0]->path).read_verifying_key();
    return files.empty() ? groth16::verifying_key(groth16::make_key(*recipe))
                         : circom::read_verifying_key(files[0]->path);
  }
};

}  // namespace

std::shared_ptr<const ProofSystem> groth16_system() { return std::make_shared<const Groth16System>(); }

}  // namespace proofmill
