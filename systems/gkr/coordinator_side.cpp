#include "systems/gkr/coordinator_side.hpp"

#include <fmt/core.h>

#include <bit>

#include "base/calling_thread.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"
#include "proofs/gkr/expander/files.hpp"
#include "proofs/gkr/proof/partition.hpp"
#include "proofs/gkr/proof/proof_file.hpp"
#include "proofs/gkr/proof/public_file.hpp"
#include "proofs/gkr/soundness.hpp"
#include "proofs/gkr/steps/workspace.hpp"
#include "protocol/size_limits.hpp"
#include "systems/gkr/stored_hashes.hpp"

namespace proofmill::gkr {
namespace {

using SharedCircuit = std::shared_ptr<const Circuit>;

/// A partition with a smaller workspace is proved in less time than it takes to hand out.
constexpr std::uint64_t least_spread_bytes = std::uint64_t{64} << 20;

/// Each verifier thread holds one partition's inputs in memory, so partitions are kept below this if they can
/// be.
constexpr std::uint64_t usual_input_bytes = std::uint64_t{64} << 20;

/// `CircuitSpec::work` counts rows of Groth16. One takes a CPU about as long as this many gates over M31.
constexpr std::uint64_t gates_per_row = 5'000;

Bytes copy_of(std::span<const std::byte> bytes) { return {bytes.begin(), bytes.end()}; }

template <class T>
Bytes bytes_of(const T& value) {
  return copy_of(std::as_bytes(std::span(&value, 1)));
}

Error too_much_output(const std::string& name, std::uint64_t bytes) {
  return bad_input(fmt::format("the results for {} would take {} or more, and a job's take at most {}", name,
                               format_bytes(bytes), format_bytes(max_joined_bytes)),
                   "split it into several jobs");
}

class PartitionVerifier final : public Verifier {
 public:
  explicit PartitionVerifier(SharedCircuit circuit) : circuit_(std::move(circuit)) {}

  [[nodiscard]] std::optional<std::string> find_fault(std::span<const U256> /*signals*/,
                                                      std::span<const std::byte> /*proof*/) const override {
    return "a layered circuit's proof cannot be checked without its inputs";
  }

  [[nodiscard]] std::vector<std::optional<std::string>> find_faults(
      std::span<const Claim> claims) const override {
    std::vector<std::optional<std::string>> faults;
    for (const Claim& claim : claims) {
      const Bytes partition = claim.read_input();
      on_calling_thread([&] {
        faults.push_back(find_proof_fault(*circuit_, read_partition(*circuit_, partition), claim.proof));
      });
    }
    return faults;
  }

 private:
  SharedCircuit circuit_;
};

class LayeredCircuit final : public OpenCircuit {
 public:
  explicit LayeredCircuit(SharedCircuit circuit) : circuit_(std::move(circuit)) {
    verifier = std::make_shared<const PartitionVerifier>(circuit_);
    std::ranges::copy(bytes_of(circuit_->digest), fingerprint.begin());
    format = CircuitFormat::committed_layers;
  }

  void prepare() const override { require_sound(*circuit_, "the circuit"); }

  [[nodiscard]] Split split(Split request, const FarmCapacity& capacity,
                            BlobStore& /*store*/) const override {
    if (request.inputs.size() != 1) {
      throw bad_input(
          fmt::format("a job of a layered circuit takes one file, and this has {}", request.inputs.size()),
          "put all the instances in one file, or submit a job for each");
    }
    prepare();
    const Input& input = request.inputs.front();
    const BlobHold& blob = request.blobs.at(input.blob);
    const InputFile file(blob->path());
    if (input.offset + input.size > file.bytes().size()) {
      throw environment_error("the coordinator's copy of " + input.name + " is cut short");
    }
    const std::span<const std::byte> bytes = file.bytes().subspan(input.offset, input.size);
    const Instances instances = read_expander_witness(bytes, input.name, *circuit_);
    return cut(input.name, instances, blob, file, capacity);
  }

  /// A job of release 0.1.0 has no public file, and its results are proofs of version 1.
  [[nodiscard]] bool is_outdated(std::span<const std::byte> closing) const override {
    return !is_public_file(closing);
  }

  [[nodiscard]] Split convert_stored(const Split& stored, BlobStore& /*store*/) const override {
    prepare();
    if (stored.blobs.size() != 1 || !stored.blobs.front() || stored.inputs.empty())
      throw bad_input("its witness is gone");
    const InputFile file(stored.blobs.front()->path());
    const Input& first = stored.inputs.front();
    const Input& last = stored.inputs.back();
    if (last.offset + last.size > file.bytes().size()) throw bad_input("its witness is cut short");
    // That release's header ended before the share of the output.
    const auto [start, count, private_values] = read_struct<std::array<std::uint64_t, 3>>(last.detail);
    const Instances instances =
        instances_of(*circuit_, {0, start + count, private_values},
                     file.bytes().subspan(first.offset, last.offset + last.size - first.offset));
    return cut(first.name.substr(0, first.name.rfind(", instances ")), instances, stored.blobs.front(), file,
               {});
  }

  [[nodiscard]] Expectation expect(const Input& input, const BlobHold& blob) const override {
    return {PublicSignals{}, input.digest,
            [blob, header = input.detail, offset = input.offset, size = input.size] {
              Bytes partition = blob->read(offset, size);
              partition.insert(partition.begin(), header.begin(), header.end());
              return partition;
            }};
  }

 private:
  /// How many instances a partition gets: as many as the smallest device proves at once, or fewer if that
  /// would leave devices idle. Throws if even one instance's proof would be too large to bring back.
  [[nodiscard]] std::uint32_t partition_instances(const Instances& instances,
                                                  const FarmCapacity& capacity) const {
    const auto fitting = [&](std::uint64_t memory) {
      return instances_that_fit(*circuit_, workspace_allowance(memory == 0 ? ~memory : memory));
    };
    const std::uint64_t spread = std::bit_ceil((instances.count - 1) / std::max(capacity.devices, 1U) + 1);
    auto each = static_cast<std::uint32_t>(std::min<std::uint64_t>(
        {fitting(capacity.host_bytes), fitting(capacity.card_bytes),
         std::max<std::uint64_t>(spread, instances_that_fit(*circuit_, least_spread_bytes))}));
    while (each > 1 && (max_file_bytes(*circuit_, each, each) > max_proof_bytes / 2 ||
                        each * instance_bytes(*circuit_, instances.private_values) > usual_input_bytes)) {
      each /= 2;
    }

    if (const std::uint64_t bytes = max_file_bytes(*circuit_, 1, 1); bytes > max_proof_bytes) {
      throw bad_input(
          fmt::format("one instance's proof takes {} with its outputs, and a node sends at most {}",
                      format_bytes(bytes), format_bytes(max_proof_bytes)),
          "prove it with `proofmill gkr prove`");
    }
    return each;
  }

  /// Makes an input of each partition. The instances lie in `file`, which is the job's only blob. Each
  /// partition may use the bytes that its proof needs as one part, and an equal share of those that the job's
  /// output has to spare.
  [[nodiscard]] Split cut(const std::string& name, const Instances& instances, const BlobHold& blob,
                          const InputFile& file, const FarmCapacity& capacity) const {
    const std::uint32_t each = partition_instances(instances, capacity);
    const std::uint64_t most_partitions = instances.count / each + std::bit_width(each);
    const std::uint64_t bytes = max_file_bytes(*circuit_, instances.count, each) +
                                public_file_bytes(*circuit_, instances.count) +
                                most_partitions * proof_header_bytes;
    if (bytes > max_joined_bytes) throw too_much_output(name, bytes);
    std::vector<std::uint64_t> counts;
    for (std::uint64_t left = instances.count; left > 0; left -= counts.back())
      counts.push_back(next_part_instances(left, each));
    const std::uint64_t spare = (max_joined_bytes - bytes) / counts.size();

    auto offset = static_cast<std::uint64_t>(instances.bytes.data() - file.bytes().data());
    std::vector<Input> inputs;
    for (std::uint64_t first = 0; const std::uint64_t count : counts) {
      const Instances own = instances.slice(first, count);
      const std::uint64_t share =
          std::min<std::uint64_t>(max_file_bytes(*circuit_, count, each) + spare, max_proof_bytes);
      const std::string range = fmt::format(", instances {} to {}", first, first + own.count - 1);
      inputs.push_back({.kind = Input::Kind::raw,
                        .place = static_cast<std::uint32_t>(inputs.size()),
                        .offset = offset,
                        .size = own.bytes.size(),
                        .digest = proofmill::sha256(own.bytes),
                        .name = name.size() + range.size() <= max_input_name_bytes ? name + range : name,
                        .detail = bytes_of(PartitionHeader{first, own.count, own.private_values, share})});
      offset += own.bytes.size();
      first += own.count;
    }
    return {std::move(inputs), {blob}, make_public_file(*circuit_, instances)};
  }

  SharedCircuit circuit_;
};

class GkrSystem final : public ProofSystem {
 public:
  explicit GkrSystem(std::uint64_t memory_bytes) : memory_bytes_(memory_bytes) {}

  [[nodiscard]] std::shared_ptr<const OpenCircuit> open(CircuitSpec& spec,
                                                        std::span<const BlobHold> files) const override {
    const auto circuit = std::make_shared<const Circuit>(read_expander_circuit(
        InputFile(files[0]->path()).bytes(), "the circuit " + spec.name, memory_bytes_));
    const std::uint64_t usual_instances =
        instances_that_fit(*circuit, workspace_allowance(~std::uint64_t{0}));
    spec.key_bytes = circuit->bytes();
    spec.work = circuit->gate_count() * usual_instances *
                    std::max<std::size_t>(element_bytes(circuit->field) / 4, 1) / gates_per_row +
                1;
    spec.detail = bytes_of(CircuitNeeds::of(*circuit));
    return std::make_shared<const LayeredCircuit>(circuit);
  }

  /// `closing` is the public file. In a job that release 0.1.0 finished it is empty, except for `keccak`.
  [[nodiscard]] Output join(std::span<const std::byte> closing,
                            std::span<const PartitionResult> results) const override {
    Bytes proof;
    for (const PartitionResult& result : results) append_proof(proof, result.proof);
    Output output;
    if (is_public_file(closing)) {
      output.files.push_back({"public.gkr", copy_of(closing)});
    } else if (!closing.empty()) {
      output.files.push_back({"hashes.txt", hashes_of_stored_job(proof, closing)});
    }
    output.files.insert(output.files.begin(), {"proof.gkr", std::move(proof)});
    return output;
  }

 private:
  std::uint64_t memory_bytes_;
};

}  // namespace

std::shared_ptr<const ProofSystem> coordinator_side(std::uint64_t memory_bytes) {
  return std::make_shared<const GkrSystem>(memory_bytes);
}

}  // namespace proofmill::gkr
