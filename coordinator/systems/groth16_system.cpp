#include "coordinator/systems/groth16_system.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/systems/key_examiner.hpp"
#include "proofs/groth16/circom/json.hpp"
#include "proofs/groth16/circom/zkey.hpp"
#include "proofs/groth16/forgery.hpp"
#include "proofs/groth16/verifier.hpp"
#include "protocol/size_limits.hpp"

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

/// Which of a circuit's public signals are inputs, as its witness program says. It is read when first needed.
class PublicInputTable {
 public:
  PublicInputTable(const CircuitSpec& spec, BlobHold program, InputTableReader reader)
      : name_("the witness program of " + spec.name),
        public_signals_(spec.shape.public_signals),
        program_(std::move(program)),
        reader_(std::move(reader)) {}

  [[nodiscard]] const circom::InputTable& get() const {
    const std::scoped_lock lock(mutex_);
    if (table_) return *table_;
    if (!reader_) throw bad_input("this coordinator takes no witness programs");
    return table_.emplace(reader_(program_->path, name_, public_signals_));
  }

 private:
  std::string name_;
  std::uint32_t public_signals_;
  BlobHold program_;
  InputTableReader reader_;
  mutable std::mutex mutex_;
  mutable std::optional<circom::InputTable> table_;
};

class Groth16Circuit final : public OpenCircuit {
 public:
  Groth16Circuit(CircuitSpec spec, const groth16::AnyVerifyingKey& key, std::span<const BlobHold> files,
                 const InputTableReader& read_table)
      : spec_(std::move(spec)) {
    if (spec_.key) examiner_ = std::make_unique<KeyExaminer>(spec_.name, files.front());
    if (spec_.program) inputs_ = std::make_unique<PublicInputTable>(spec_, files.back(), read_table);
    verifier = groth16::make_verifier(key);
    fingerprint = fingerprint_of(spec_.shape, key);
  }

  /// Each input is a partition as it stands.
  [[nodiscard]] Split split(Split request, const FarmRoom& /*room*/, BlobStore& /*store*/) const override {
    if (const auto damage = key_damage()) throw Error(*damage);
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
    if (input.kind == Input::Kind::json)
      return {.input = input.digest, .public_inputs = public_inputs_of(input, *blob)};
    PublicSignals signals(spec_.shape.public_signals);
    const Bytes bytes = blob->read(input.offset, signals.size() * sizeof(U256));
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(signals)).begin());
    return {std::move(signals), input.digest};
  }

  void prepare() const override {
    if (inputs_) [[maybe_unused]]
      const circom::InputTable& table = inputs_->get();
  }

  void examine_key() const override {
    if (examiner_) examiner_->examine();
  }

  [[nodiscard]] std::optional<Error> key_damage() const override {
    return examiner_ ? examiner_->damage() : std::nullopt;
  }

 private:
  /// A failure to read the table is the coordinator's, and must not count against the node that sent a proof.
  [[nodiscard]] const circom::InputTable& input_table() const {
    try {
      return inputs_->get();
    } catch (const Error& error) {
      throw environment_error(error.what() + (error.hint().empty() ? "" : "; " + error.hint()));
    }
  }

  [[nodiscard]] std::vector<std::pair<std::uint32_t, U256>> public_inputs_of(const Input& input,
                                                                             const StoredBlob& blob) const {
    const circom::InputTable& table = input_table();
    if (table.signals.empty()) return {};
    if (input.size > max_json_input_bytes) throw bad_input(input.name + " is too large for an input JSON");
    Bytes text = blob.read(input.offset, input.size);
    return circom::read_public_inputs({reinterpret_cast<char*>(text.data()), text.size()}, input.name, table,
                                      spec_.shape);
  }

  CircuitSpec spec_;
  std::unique_ptr<KeyExaminer> examiner_;     ///< Null for a generated circuit.
  std::unique_ptr<PublicInputTable> inputs_;  ///< Null without a witness program.
};

class Groth16System final : public ProofSystem {
 public:
  explicit Groth16System(InputTableReader read_table) : read_table_(std::move(read_table)) {}

  [[nodiscard]] std::shared_ptr<const OpenCircuit> open(CircuitSpec& spec,
                                                        std::span<const BlobHold> files) const override {
    const auto& recipe = spec.recipe;
    spec.shape = recipe ? groth16::shape_of(*recipe) : circom::Zkey(files[0]->path).shape();
    spec.key_bytes = recipe ? groth16::key_bytes_of(*recipe) : DiskFile::open_to_read(files[0]->path).size();
    spec.work = spec.shape.domain();
    const groth16::AnyVerifyingKey key = read_verifying_key(recipe, files);
    // A generated key's secrets follow from its recipe.
    spec.forgeable = recipe.has_value() || groth16::is_forgeable(key);
    return std::make_shared<const Groth16Circuit>(spec, key, files, read_table_);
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

  InputTableReader read_table_;
};

}  // namespace

std::shared_ptr<const ProofSystem> groth16_system(InputTableReader read_table) {
  return std::make_shared<const Groth16System>(std::move(read_table));
}

std::shared_ptr<const ProofSystem> groth16_system() { return groth16_system(nullptr); }

}  // namespace proofmill
