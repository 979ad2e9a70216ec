#include "systems/groth16/worker/shards.hpp"

#include <fmt/core.h>
#include <algorithm>
#include "protocol/shared_witness.hpp"
#include "worker/link/blob_fetcher.hpp"
#include "worker/link/spooled_input.hpp"

namespace proofmill::groth16 {
namespace {

/// The bytes of a packed input, which are the public signals and then the witness. The witness is not copied.
class PackedBytes {
 public:
  PackedBytes(const PackedWitness& witness, std::uint32_t public_signals)
      : signals_(witness.public_signals(public_signals)),
        head_(std::as_bytes(std::span(signals_))),
        body_(witness.bytes()) {}

  [[nodiscard]] std::uint64_t size() const { return head_.size() + body_.size(); }
  [[nodiscard]] Digest digest() const { return Hasher().add(head_).add(body_).finish(); }

  [[nodiscard]] Bytes chunk(std::uint64_t index) const {
    const std::uint64_t begin = index * chunk_bytes;
    const std::uint64_t end = std::min(size(), begin + chunk_bytes);
    const std::uint64_t joint = std::clamp<std::uint64_t>(head_.size(), begin, end);
    Bytes bytes(end - begin);
    if (begin < joint) std::ranges::copy(head_.subspan(begin, joint - begin), bytes.data());
    if (joint < end)
      std::ranges::copy(body_.subspan(joint - head_.size(), end - joint), &bytes[joint - begin]);
    return bytes;
  }

 private:
  PublicSignals signals_;
  std::span<const std::byte> head_, body_;
};

/// Takes the place of a prover in a `synthesise` task, and uploads each witness to the coordinator.
class Uploader final : public Prover {
 public:
  Uploader(BlobFetcher& fetcher, std::uint32_t public_signals)
      : fetcher_(fetcher), public_signals_(public_signals) {}

  [[nodiscard]] Proved prove(const Witness& witness) override {
    try {
      const PackedBytes input(std::get<PackedWitness>(witness), public_signals_);
      const BlobRef blob = fetcher_.connection().upload(
          input.size(), [&](std::uint64_t index) { return input.chunk(index); }, fetcher_.closing());
      return {SharedWitness{blob, input.digest()}.encode()};
    } catch (const Error& error) {
      // Whatever the coordinator says, the input is not at fault.
      throw environment_error(std::string("a witness could not be uploaded: ") + error.what(), error.hint());
    }
  }

 private:
  BlobFetcher& fetcher_;
  std::uint32_t public_signals_;
};

/// The key of a `synthesise` task, and its source. There is nothing to fetch, read or load.
class UploaderKey final : public CircuitSource,
                          public HostKey,
                          public std::enable_shared_from_this<UploaderKey> {
 public:
  UploaderKey(BlobFetcher& fetcher, const CircuitFacts& whole)
      : fetcher_(fetcher),
        facts_{.name = whole.name,
               .witness_bytes = whole.witness_bytes,
               .public_signals = whole.public_signals} {}

  [[nodiscard]] const CircuitFacts& facts() const override { return facts_; }
  [[nodiscard]] std::shared_ptr<const HostKey> read_key() const override { return shared_from_this(); }
  [[nodiscard]] std::uint64_t bytes() const override { return 0; }

  [[nodiscard]] std::unique_ptr<Prover> load_on_cpu(const Owner& /*owner*/, KeyUse /*use*/) const override {
    return std::make_unique<Uploader>(fetcher_, facts_.public_signals);
  }

 private:
  BlobFetcher& fetcher_;
  CircuitFacts facts_;
};

/// A witness that a client or another node has packed already.
class PackedInput final : public WitnessSource {
 public:
  PackedInput(BlobFetcher& fetcher, rpc::Assign assignment, const Shape& shape,
              std::shared_ptr<SharedInput> shared)
      : fetcher_(fetcher),
        shared_(std::move(shared)),
        assignment_(std::move(assignment)),
        shape_(shape),
        signal_bytes_(shape.public_signals * sizeof(U256)) {}

  [[nodiscard]] bool is_remote() const override { return true; }

  void fetch(const std::stop_token& stop) const override {
    const Input& input = assignment_.input;
    if (input.size <= signal_bytes_ || input.size - signal_bytes_ > PackedWitness::max_bytes(shape_.wires))
      throw bad_input(fmt::format("{} was not packed for {}", input.name, assignment_.circuit.name));
    spooled_ = &shared_->get(fetcher_, assignment_, stop);
  }

  [[nodiscard]] SynthesisNeeds needs() const override { return {assignment_.input.size - signal_bytes_}; }

  [[nodiscard]] Synthesised synthesise(const SynthesisContext& context) const override {
    const std::size_t size = needs().witness_bytes;
    const auto memory = context.allocate(size).memory;
    spooled_->read(signal_bytes_, {memory.get(), size});
    return {PackedWitness::adopt(memory, size, shape_.wires, scalar_prime(shape_.curve))};
  }

 private:
  BlobFetcher& fetcher_;
  std::shared_ptr<SharedInput> shared_;
  rpc::Assign assignment_;
  Shape shape_;
  std::size_t signal_bytes_;
  mutable const SpooledInput* spooled_ = nullptr;
};

std::shared_ptr<const CircuitSource> key_for_task(BlobFetcher& fetcher, const KeySource& whole,
                                                  const ShardTask& task) {
  if (!task.share.is_well_formed()) throw environment_error("the coordinator named a share outside the key");
  if (task.kind == ShardTask::Kind::sum) return whole.slice(task);
  return std::make_shared<UploaderKey>(fetcher, whole.facts());
}

class ShardingLoader final : public CircuitLoader {
 public:
  ShardingLoader(BlobFetcher& fetcher, WholeCircuit whole, const std::optional<ShardTask>& task,
                 std::shared_ptr<SharedInputs> inputs)
      : fetcher_(fetcher),
        whole_(std::move(whole)),
        key_(task ? key_for_task(fetcher, *whole_.key, *task) : whole_.key),
        inputs_(std::move(inputs)) {}

  [[nodiscard]] std::shared_ptr<const CircuitSource> key() override { return key_; }

  [[nodiscard]] std::shared_ptr<const WitnessSource> input(const rpc::Assign& assignment) override {
    if (assignment.input.kind != Input::Kind::packed) return whole_.input(assignment);
    return std::make_shared<const PackedInput>(fetcher_, assignment, whole_.key->shape(),
                                               inputs_->find(assignment.input));
  }

 private:
  BlobFetcher& fetcher_;
  WholeCircuit whole_;
  std::shared_ptr<const CircuitSource> key_;
  std::shared_ptr<SharedInputs> inputs_;
};

}  // namespace

LoaderFactory with_shards(std::function<WholeCircuit(BlobFetcher&, const CircuitSpec&)> open) {
  // The shards of one proof on this host have a loader each, and must still download the witness only once.
  return [open = std::move(open), inputs = std::make_shared<SharedInputs>()](BlobFetcher& fetcher,
                                                                             const CircuitSpec& spec) {
    return std::make_shared<ShardingLoader>(fetcher, open(fetcher, spec), spec.shard, inputs);
  };
}

}  // namespace proofmill::groth16
