#include "systems/gnark/worker/loader.hpp"

#include "gpu/groth16/prover.hpp"
#include "proofs/gnark/points.hpp"
#include "proofs/groth16/cpu_prover.hpp"
#include "proofs/groth16/formats/farm_shape.hpp"
#include "systems/gnark/worker/circuit_detail.hpp"
#include "systems/gnark/worker/host_key.hpp"
#include "worker/link/blob_fetcher.hpp"
#include "worker/link/spooled_input.hpp"

namespace proofmill::gnark {
namespace {

/// It has no prepared form, since the file's points need no decoding.
class KeyFileSource final : public CircuitSource {
 public:
  KeyFileSource(BlobFetcher& fetcher, const CircuitSpec& spec)
      : fetcher_(fetcher),
        file_(spec.key.value_or(BlobRef{})),
        shape_(groth16::shape_from(spec.shape)),
        detail_(CircuitDetail::of(spec)),
        // The file is mapped, and no section of it is more than half.
        facts_{.name = spec.name,
               .key_bytes = file_.size,
               .reading_bytes = file_.size / 2,
               .work = spec.work,
               .witness_bytes = max_request_bytes(detail_.sizes)} {}

  [[nodiscard]] const CircuitFacts& facts() const override { return facts_; }

  void fetch(const std::stop_token& stop) const override { fetcher_.files().fetch(file_, stop); }

  [[nodiscard]] std::shared_ptr<const HostKey> read_key() const override {
    std::shared_ptr<const HostKey> key;
    fetcher_.files().with_file(file_, fetcher_.closing(), [&](const std::string& path) {
      key = read_host_key(KeyFile(path), Knowledge::computed);
    });
    return key;
  }

  [[nodiscard]] HostNeeds host_needs(const Engine& engine, const HostKey* /*key*/) const override {
    const gpu::Card* const card = engine.card();
    HostNeeds needs =
        card != nullptr ? gpu::groth16_host_needs(*card, shape_, 0) : groth16::cpu_host_needs(shape_, 0);
    // A committed wire has its number and its point. Each proof adds its value, and the MSM's copy and
    // entries.
    constexpr std::uint64_t working_bytes = 128;
    const std::uint64_t kept = detail_.committed_wires * (sizeof(std::uint32_t) + raw_g1_bytes(shape_.curve));
    needs.loading_bytes += kept;
    needs.loaded_bytes += kept + engine.concurrency() * detail_.committed_wires * working_bytes;
    return needs;
  }

 private:
  BlobFetcher& fetcher_;
  BlobRef file_;
  groth16::Shape shape_;
  CircuitDetail detail_;
  CircuitFacts facts_;
};

/// The client has solved the witness, so synthesis only copies the request into the witness's buffer.
class RequestInput final : public WitnessSource {
 public:
  RequestInput(BlobFetcher& fetcher, rpc::Assign assignment)
      : fetcher_(fetcher), assignment_(std::move(assignment)) {}

  [[nodiscard]] bool is_remote() const override { return true; }

  void fetch(const std::stop_token& stop) const override {
    spooled_ = std::make_unique<SpooledInput>(fetcher_, assignment_, stop);
  }

  [[nodiscard]] SynthesisNeeds needs() const override { return {.witness_bytes = assignment_.input.size}; }

  [[nodiscard]] Synthesised synthesise(const SynthesisContext& context) const override {
    const std::size_t bytes = needs().witness_bytes;
    RawWitness request{context.allocate(bytes).memory, bytes};
    spooled_->read(0, {request.memory.get(), bytes});
    return {std::move(request)};
  }

 private:
  BlobFetcher& fetcher_;
  rpc::Assign assignment_;
  mutable std::unique_ptr<SpooledInput> spooled_;
};

class GnarkLoader final : public CircuitLoader {
 public:
  GnarkLoader(BlobFetcher& fetcher, const CircuitSpec& spec)
      : fetcher_(fetcher), key_(std::make_shared<const KeyFileSource>(fetcher, spec)) {}

  [[nodiscard]] std::shared_ptr<const CircuitSource> key() override { return key_; }

  [[nodiscard]] std::shared_ptr<const WitnessSource> input(const rpc::Assign& assignment) override {
    return std::make_shared<const RequestInput>(fetcher_, assignment);
  }

 private:
  BlobFetcher& fetcher_;
  std::shared_ptr<const CircuitSource> key_;
};

}  // namespace

LoaderFactory loader_factory() {
  return [](BlobFetcher& fetcher, const CircuitSpec& spec) {
    return std::make_shared<GnarkLoader>(fetcher, spec);
  };
}

}  // namespace proofmill::gnark
