#include "worker/link/circom_kit.hpp"

#include "proofs/groth16/circom/zkey.hpp"
#include "worker/link/link_options.hpp"
#include "worker/synthesis/generated/generated_source.hpp"

namespace proofmill {
namespace {

constexpr std::uint64_t max_json_bytes = 256 << 20;

class Key final : public CircuitSource {
 public:
  Key(Supply& supply, const CircuitSpec& spec, const BlobRef& blob)
      : supply_(supply), blob_(blob), facts_{spec.name, spec.shape, blob.size, to_hex(blob.digest)} {}

  [[nodiscard]] const CircuitFacts& facts() const override { return facts_; }

  void fetch(const std::stop_token& stop) const override {
    supply_.with_file(blob_, stop, [](const std::string& /*path*/) {});
  }

  [[nodiscard]] std::shared_ptr<const HostKey> read_key() const override {
    std::shared_ptr<const HostKey> key;
    supply_.with_file(blob_, supply_.closing(), [&](const std::string& path) {
      key = host_key(circom::Zkey(path).read_proving_key());
    });
    return key;
  }

 private:
  Supply& supply_;
  BlobRef blob_;
  CircuitFacts facts_;
};

/// Opened by the first input that needs it.
class Program {
 public:
  Program(Supply& supply, const CircuitSpec& spec, const BlobRef& blob)
      : supply_(supply),
        blob_(blob),
        options_{"the witness program of " + spec.name, supply.options().program_limits} {}

  std::shared_ptr<WitnessProgram> get(const std::stop_token& stop) {
    if (auto program = opened_.load()) return program;
    supply_.with_file(blob_, stop, [this](const std::string& path) {
      if (!opened_.load()) opened_ = WitnessProgram::open(path, options_);
    });
    return opened_.load();
  }

 private:
  Supply& supply_;
  BlobRef blob_;
  ProgramOptions options_;
  std::atomic<std::shared_ptr<WitnessProgram>> opened_;
};

class JsonInput final : public WitnessSource {
 public:
  JsonInput(Supply& supply, rpc::Assign assignment, std::shared_ptr<Program> program)
      : supply_(supply), assignment_(std::move(assignment)), program_(std::move(program)) {}

  [[nodiscard]] bool is_remote() const override { return true; }

  void fetch(const std::stop_token& stop) const override {
    const Input& input = assignment_.input;
    if (!program_ || input.size > max_json_bytes)
      throw bad_input(input.name + " has no witness program to read it, or is larger than 256 MiB");
    const auto program = program_->get(stop);
    std::string text;
    supply_.read_input(assignment_, stop, [&](std::uint64_t /*offset*/, const Bytes& bytes) {
      text.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    });
    bound_ = program->bind(input.name, std::move(text));
  }

  [[nodiscard]] SynthesisNeeds needs() const override { return bound_->needs(); }
  [[nodiscard]] Synthesised synthesise(const SynthesisContext& context) const override {
    return bound_->synthesise(context);
  }

 private:
  Supply& supply_;
  rpc::Assign assignment_;
  std::shared_ptr<Program> program_;
  mutable std::shared_ptr<const WitnessSource> bound_;
};

class CircomKit final : public CircuitKit {
 public:
  CircomKit(Supply& supply, const CircuitSpec& spec)
      : supply_(supply),
        key_(spec.recipe ? generated_circuit(*spec.recipe)
                         : std::make_shared<const Key>(supply, spec, spec.key.value_or(BlobRef{}))),
        program_(spec.program ? std::make_shared<Program>(supply, spec, *spec.program) : nullptr) {}

  [[nodiscard]] std::shared_ptr<const CircuitSource> key() override { return key_; }

  [[nodiscard]] std::shared_ptr<const WitnessSource> input(const rpc::Assign& assignment) override {
    const CircuitSpec& spec = assignment.circuit;
    if (spec.recipe) return generated_witness(*spec.recipe, assignment.input.seed, spec.busy);
    return std::make_shared<const JsonInput>(supply_, assignment, program_);
  }

 private:
  Supply& supply_;
  std::shared_ptr<const CircuitSource> key_;
  std::shared_ptr<Program> program_;
};

}  // namespace

std::shared_ptr<CircuitKit> make_circom_kit(Supply& supply, const CircuitSpec& spec) {
  return std::make_shared<CircomKit>(supply, spec);
}

}  // namespace proofmill
