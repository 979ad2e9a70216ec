#include "systems/groth16/worker/loader.hpp"

#include <mutex>
#include <utility>

#include "proofs/groth16/formats/farm_shape.hpp"
#include "proofs/groth16/formats/key_formats.hpp"
#include "protocol/size_limits.hpp"
#include "systems/groth16/worker/generated.hpp"
#include "systems/groth16/worker/host_key.hpp"
#include "systems/groth16/worker/shards.hpp"
#include "systems/groth16/worker/sparse_optimiser.hpp"
#include "worker/link/blob_fetcher.hpp"
#include "worker/link/partial_file.hpp"

namespace proofmill::groth16 {
namespace {

/// A shared_ptr under a mutex. It stands in for `std::atomic<std::shared_ptr>`, whose `load` races with a
/// store in libstdc++ 12.
template <class T>
class SharedSlot {
 public:
  [[nodiscard]] std::shared_ptr<T> load() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

  std::shared_ptr<T> exchange(std::shared_ptr<T> value) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(value_, std::move(value));
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<T> value_;
};

/// A slice of a key file. Unless the host has the whole file, it downloads only the ranges that the slice
/// needs, into a temporary file that is deleted once it has been read. The prepared form stays on disk.
class FileSliceSource final : public KeySource {
 public:
  FileSliceSource(BlobFetcher& fetcher, const KeySource& whole, const BlobRef& blob, const ShardTask& task)
      : KeySource(whole, task, 0), fetcher_(fetcher), blob_(blob), wanted_(task.share) {}

  void fetch(const std::stop_token& stop) const override {
    if (fetcher_.files().has(blob_, stop) || !fetch_ranges(stop)) fetcher_.files().fetch(blob_, stop);
  }

  [[nodiscard]] std::shared_ptr<const HostKey> read_key() const override {
    std::shared_ptr<const HostKey> key;
    const auto read = [&](const std::string& path) {
      key = host_key(open_stored_key(path)->read_slice(wanted_));
    };
    if (const auto file = fetched_.exchange(nullptr)) {
      read(file->path());
    } else {
      fetcher_.files().with_file(blob_, fetcher_.closing(), read);
    }
    return key;
  }

 private:
  /// Returns false if the key's format needs the whole file.
  [[nodiscard]] bool fetch_ranges(const std::stop_token& stop) const {
    const auto file =
        std::make_shared<PartialFile>(fetcher_.connection(), blob_, fetcher_.data_folder(), stop);
    const auto read = [&](std::uint64_t offset, std::span<std::byte> out) { file->read(offset, out, stop); };
    const auto ranges = ranges_of_slice(shape(), wanted_, read);
    if (!ranges) return false;
    for (const auto& [offset, size] : *ranges) file->fetch(offset, size, stop);
    fetched_.exchange(file);
    return true;
  }

  BlobFetcher& fetcher_;
  BlobRef blob_;
  Share wanted_;
  mutable SharedSlot<PartialFile> fetched_;
};

/// A key file in the coordinator's blob store.
class FileKeySource final : public KeySource {
 public:
  FileKeySource(BlobFetcher& fetcher, const std::string& name, const Shape& shape, const BlobRef& blob)
      : KeySource({.name = name, .key_bytes = blob.size, .fingerprint = to_hex(blob.digest)}, shape),
        fetcher_(fetcher),
        blob_(blob),
        optimiser_(make_sparse_optimiser(sparse_circuit_without_samples(
            shape, blob.size, [this](const std::stop_token& stop) { return read_file(stop); }))) {}

  void fetch(const std::stop_token& stop) const override { fetcher_.files().fetch(blob_, stop); }

  [[nodiscard]] std::shared_ptr<const HostKey> read_key() const override {
    return host_key(read_file(fetcher_.closing()));
  }

  [[nodiscard]] const KeyOptimiser* optimiser() const override { return optimiser_.get(); }

  [[nodiscard]] std::shared_ptr<const KeySource> slice(const ShardTask& task) const override {
    return std::make_shared<const FileSliceSource>(fetcher_, *this, blob_, task);
  }

 private:
  [[nodiscard]] AnyKey read_file(const std::stop_token& stop) const {
    AnyKey key;
    fetcher_.files().with_file(
        blob_, stop, [&](const std::string& path) { key = open_stored_key(path)->read_proving_key(); });
    return key;
  }

  BlobFetcher& fetcher_;
  BlobRef blob_;
  std::unique_ptr<const KeyOptimiser> optimiser_;
};

/// A circuit's witness program, which is downloaded and opened when the first input needs it.
class LazyProgram {
 public:
  LazyProgram(BlobFetcher& fetcher, const std::string& circuit, const BlobRef& blob,
              const ProgramLimits& limits)
      : fetcher_(fetcher), blob_(blob), options_{"the witness program of " + circuit, limits} {}

  std::shared_ptr<WitnessProgram> get(const std::stop_token& stop) {
    if (auto program = opened_.load()) return program;
    fetcher_.files().with_file(blob_, stop, [this](const std::string& path) {
      if (!opened_.load()) opened_.exchange(WitnessProgram::open(path, options_));
    });
    return opened_.load();
  }

 private:
  BlobFetcher& fetcher_;
  BlobRef blob_;
  ProgramOptions options_;
  SharedSlot<WitnessProgram> opened_;
};

/// An input.json, from which the circuit's witness program computes the witness.
class JsonInput final : public WitnessSource {
 public:
  JsonInput(BlobFetcher& fetcher, rpc::Assign assignment, std::shared_ptr<LazyProgram> program)
      : fetcher_(fetcher), assignment_(std::move(assignment)), program_(std::move(program)) {}

  [[nodiscard]] bool is_remote() const override { return true; }

  void fetch(const std::stop_token& stop) const override {
    const Input& input = assignment_.input;
    if (!program_ || input.size > max_json_input_bytes)
      throw bad_input(input.name + " has no witness program to read it, or is larger than 256 MiB");
    const auto program = program_->get(stop);
    std::string text;
    fetcher_.read_input(assignment_, stop, [&](std::uint64_t /*offset*/, const Bytes& bytes) {
      text.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    });
    bound_ = program->bind(input.name, std::move(text));
  }

  [[nodiscard]] SynthesisNeeds needs() const override { return bound_->needs(); }
  [[nodiscard]] Synthesised synthesise(const SynthesisContext& context) const override {
    return bound_->synthesise(context);
  }

 private:
  BlobFetcher& fetcher_;
  rpc::Assign assignment_;
  std::shared_ptr<LazyProgram> program_;
  mutable std::shared_ptr<const WitnessSource> bound_;
};

WholeCircuit open_whole_circuit(BlobFetcher& fetcher, const CircuitSpec& spec, const ProgramLimits& limits) {
  if (spec.recipe) {
    return {generated_circuit(recipe_from(*spec.recipe)),
            [recipe = recipe_from(*spec.recipe), busy = spec.busy](const rpc::Assign& assignment) {
              return generated_witness(recipe, assignment.input.seed, busy);
            }};
  }
  const auto program =
      spec.program ? std::make_shared<LazyProgram>(fetcher, spec.name, *spec.program, limits) : nullptr;
  return {std::make_shared<const FileKeySource>(fetcher, spec.name, shape_from(spec.shape),
                                                spec.key.value_or(BlobRef{})),
          [&fetcher, program](const rpc::Assign& assignment) {
            return std::make_shared<const JsonInput>(fetcher, assignment, program);
          }};
}

}  // namespace

LoaderFactory loader_factory(const ProgramLimits& limits) {
  return with_shards([limits](BlobFetcher& fetcher, const CircuitSpec& spec) {
    return open_whole_circuit(fetcher, spec, limits);
  });
}

}  // namespace proofmill::groth16
