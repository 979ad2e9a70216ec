#include "worker/link/remote_sources.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "proofs/groth16/circom/zkey.hpp"
#include "worker/synthesis/generated/generated_source.hpp"

namespace proofmill {
namespace {

/// A larger packed witness waits for its turn in an unnamed file, since that wait is outside the memory
/// budget.
constexpr std::uint64_t max_input_bytes_in_memory = 256 << 10;
constexpr std::uint64_t max_json_bytes = 256 << 20;

}  // namespace

class RemoteSources::Key final : public CircuitSource {
 public:
  Key(RemoteSources& sources, const CircuitSpec& spec, const BlobRef& blob)
      : sources_(sources), blob_(blob), facts_{spec.name, spec.shape, blob.size, to_hex(blob.digest)} {}

  [[nodiscard]] const CircuitFacts& facts() const override { return facts_; }

  void fetch(const std::stop_token& stop) const override {
    sources_.cache_.with_file(blob_, stop, [](const std::string& /*path*/) {});
  }

  [[nodiscard]] std::shared_ptr<const groth16::AnyKey> read_key() const override {
    std::shared_ptr<const groth16::AnyKey> key;
    sources_.cache_.with_file(blob_, sources_.closing_.get_token(), [&](const std::string& path) {
      key = std::make_shared<const groth16::AnyKey>(circom::Zkey(path).read_proving_key());
    });
    return key;
  }

 private:
  RemoteSources& sources_;
  BlobRef blob_;
  CircuitFacts facts_;
};

/// Opened by the first input that needs it.
class RemoteSources::Program {
 public:
  Program(RemoteSources& sources, const CircuitSpec& spec, const BlobRef& blob)
      : sources_(sources),
        blob_(blob),
        options_{"the witness program of " + spec.name, sources.options_.program_limits} {}

  std::shared_ptr<WitnessProgram> get(const std::stop_token& stop) {
    if (auto program = opened_.load()) return program;
    sources_.cache_.with_file(blob_, stop, [this](const std::string& path) {
      if (!opened_.load()) opened_ = WitnessProgram::open(path, options_);
    });
    return opened_.load();
  }

 private:
  RemoteSources& sources_;
  BlobRef blob_;
  ProgramOptions options_;
  std::atomic<std::shared_ptr<WitnessProgram>> opened_;
};

class RemoteSources::JsonInput final : public WitnessSource {
 public:
  JsonInput(RemoteSources& sources, rpc::Assign assignment, std::shared_ptr<Program> program)
      : sources_(sources), assignment_(std::move(assignment)), program_(std::move(program)) {}

  [[nodiscard]] bool is_remote() const override { return true; }

  void fetch(const std::stop_token& stop) const override {
    const Input& input = assignment_.input;
    if (!program_ || input.size > max_json_bytes)
      throw bad_input(input.name + " has no witness program to read it, or is larger than 256 MiB");
    const auto program = program_->get(stop);
    std::string text;
    sources_.read_input(assignment_, stop, [&](std::uint64_t /*offset*/, const Bytes& bytes) {
      text.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    });
    bound_ = program->bind(input.name, std::move(text));
  }

  [[nodiscard]] SynthesisNeeds needs() const override { return bound_->needs(); }
  [[nodiscard]] Synthesised synthesise(const SynthesisContext& context) const override {
    return bound_->synthesise(context);
  }

 private:
  RemoteSources& sources_;
  rpc::Assign assignment_;
  std::shared_ptr<Program> program_;
  mutable std::shared_ptr<const WitnessSource> bound_;
};

class RemoteSources::PackedInput final : public WitnessSource {
 public:
  PackedInput(RemoteSources& sources, rpc::Assign assignment)
      : sources_(sources),
        assignment_(std::move(assignment)),
        signal_bytes_(assignment_.circuit.shape.public_signals * sizeof(U256)) {}

  [[nodiscard]] bool is_remote() const override { return true; }

  void fetch(const std::stop_token& stop) const override {
    const Input& input = assignment_.input;
    if (input.size <= signal_bytes_ ||
        input.size - signal_bytes_ > PackedWitness::max_bytes(assignment_.circuit.shape.wires))
      throw bad_input(fmt::format("{} was not packed for {}", input.name, assignment_.circuit.name));
    if (input.size <= max_input_bytes_in_memory) {
      sources_.read_input(assignment_, stop,
                          [this](std::uint64_t /*offset*/, const Bytes& bytes) { small_ = bytes; });
      return;
    }
    const DiskFile& file = large_.emplace(DiskFile::unnamed(sources_.options_.data_folder));
    sources_.read_input(assignment_, stop,
                        [&](std::uint64_t offset, const Bytes& bytes) { file.write(offset, bytes); });
  }

  [[nodiscard]] SynthesisNeeds needs() const override { return {assignment_.input.size - signal_bytes_}; }

  [[nodiscard]] Synthesised synthesise(const SynthesisContext& context) const override {
    const std::size_t size = needs().witness_bytes;
    const auto memory = context.allocate(size).memory;
    if (!large_) {
      std::ranges::copy(std::span(small_).subspan(signal_bytes_), memory.get());
    } else if (!large_->read(signal_bytes_, {memory.get(), size})) {
      throw environment_error("an input's file was cut short in " + large_->path());
    }
    const groth16::Shape& shape = assignment_.circuit.shape;
    return {PackedWitness::adopt(memory, size, shape.wires, scalar_prime(shape.curve))};
  }

 private:
  RemoteSources& sources_;
  rpc::Assign assignment_;
  std::size_t signal_bytes_;
  mutable Bytes small_;
  mutable std::optional<DiskFile> large_;
};

void RemoteSources::read_input(const rpc::Assign& assignment, const std::stop_token& stop,
                               const std::function<void(std::uint64_t, const Bytes&)>& take) {
  const Input& input = assignment.input;
  std::vector<BulkLine::Range> ranges;
  for (std::uint64_t done = 0; done < input.size; done += chunk_bytes)
    ranges.push_back(
        {input.offset + done, static_cast<std::uint32_t>(std::min(chunk_bytes, input.size - done))});
  Hasher hasher;
  line_.read(
      assignment.blob, ranges,
      [&](const BulkLine::Range& range, const Bytes& bytes) {
        hasher.add(bytes);
        take(range.offset - input.offset, bytes);
      },
      stop);
  if (hasher.finish() != input.digest)
    throw bad_input(fmt::format("the coordinator's copy of {} is damaged", input.name), "submit it again");
}

RemoteSources::Entry RemoteSources::entry(CircuitId id, const CircuitSpec& spec) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = circuits_.find(id); found != circuits_.end()) return found->second;
  const Entry made{spec.recipe ? generated_circuit(*spec.recipe)
                               : std::make_shared<const Key>(*this, spec, spec.key.value_or(BlobRef{})),
                   spec.program ? std::make_shared<Program>(*this, spec, *spec.program) : nullptr};
  return circuits_.emplace(id, made).first->second;
}

std::shared_ptr<const CircuitSource> RemoteSources::circuit(CircuitId id, const CircuitSpec& spec) {
  return entry(id, spec).key;
}

std::shared_ptr<const WitnessSource> RemoteSources::input(const rpc::Assign& assignment) {
  const CircuitSpec& spec = assignment.circuit;
  if (spec.recipe) return generated_witness(*spec.recipe, assignment.input.seed, spec.busy);
  if (assignment.input.kind == Input::Kind::json)
    return std::make_shared<const JsonInput>(*this, assignment, entry(assignment.work.circuit, spec).program);
  return std::make_shared<const PackedInput>(*this, assignment);
}

void RemoteSources::forget(CircuitId id) {
  const std::scoped_lock lock(mutex_);
  circuits_.erase(id);
}

}  // namespace proofmill
