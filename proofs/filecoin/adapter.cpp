#include "proofs/filecoin/adapter.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "proofs/filecoin/bincode.hpp"
#include "proofs/filecoin/child.hpp"
#include "proofs/filecoin/request.hpp"

namespace proofmill::filecoin {
namespace {

using namespace std::chrono_literals;

// Both are there only to end a run that hangs.
constexpr Seconds request_time_limit = 10min;
constexpr Seconds circuit_time_limit = 2h;

constexpr int panic_code = 101;

/// `task` finishes "while it…".
void require_success(const Child::Ending& ending, std::string_view task) {
  if (ending.code == 0) return;
  for (const ErrorKind kind : {ErrorKind::rejected, ErrorKind::bad_input, ErrorKind::environment}) {
    if (ending.code == static_cast<int>(kind)) throw Error(kind, ending.message);
  }
  throw HelperCrash(fmt::format("the Filecoin adapter {} while it {}{}{}", ending.manner, task,
                                ending.message.empty() ? "" : ": ", ending.message));
}

auto collect_in(Bytes& output) {
  return [&output](std::span<const std::byte> bytes) {
    if (output.size() > 2 * max_request_bytes)
      throw environment_error("the Filecoin adapter's answer is too long");
    output.insert(output.end(), bytes.begin(), bytes.end());
  };
}

void read_whole(const Descriptor& file, std::span<std::byte> out) {
  for (std::size_t done = 0; done < out.size();) {
    const ssize_t count = pread(file.get(), &out[done], out.size() - done, static_cast<off_t>(done));
    if (count <= 0) throw environment_error("cannot read the witness that the Filecoin adapter made");
    done += static_cast<std::size_t>(count);
  }
}

}  // namespace

std::string beside_executable(std::string_view name) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename(name);
}

Adapter::Adapter(const std::string& path)
    : path_(path.empty() ? beside_executable("proofmill-filecoin")
                         : std::filesystem::absolute(path).string()) {}

void Adapter::require() const {
  if (access(path_.c_str(), X_OK) != 0)
    throw environment_error(fmt::format("Filecoin's proofs need the adapter {}, which is missing", path_),
                            build_hint);
}

std::vector<Partition> Adapter::split(std::span<const std::byte> request) const {
  require();
  Bytes output;
  const Child::Ending ending = Child{{path_, "split"}, request, collect_in(output), request_time_limit}.run();
  // The crates' verifiers assume a proof of the right form, and panic on another.
  if (ending.code == panic_code)
    throw bad_input("a vanilla proof is malformed: Filecoin's verifier " + ending.message);
  require_success(ending, "checked the request");

  Decoder in(output, "the Filecoin adapter's answer");
  std::vector<Partition> partitions;
  for (auto count = in.value<std::uint64_t>(); count > 0; --count) {
    const auto signals = in.list(sizeof(U256));
    const auto payload = in.list();
    Partition& partition = partitions.emplace_back(
        Partition{PublicSignals(signals.size() / sizeof(U256)), {payload.begin(), payload.end()}});
    std::ranges::copy(signals, std::as_writable_bytes(std::span(partition.signals)).begin());
  }
  return partitions;
}

PackedWitness Adapter::synthesise(const CircuitEntry& circuit, std::span<const std::byte> payload,
                                  const SynthesisContext& context) const {
  require();
  const std::size_t room = circuit.witness_bytes();
  const WitnessBuffer buffer = context.allocate(room);
  const Descriptor own_file = buffer.descriptor < 0 ? make_memory_file(room) : Descriptor();
  Bytes output;
  const Child child{
      {path_, "witness", std::string(name_of(circuit.kind)), std::to_string(circuit.sector_bytes),
       std::to_string(circuit.sizes.wires), std::to_string(room)},
      payload,
      collect_in(output),
      circuit_time_limit,
      context.stop,
      own_file ? own_file.get() : buffer.descriptor};
  require_success(child.run(), "made a witness");
  const auto used = Decoder(output, "the Filecoin adapter's answer").value<std::uint64_t>();
  if (used > room) throw HelperCrash("the Filecoin adapter reported more of a witness than its buffer holds");
  if (own_file) read_whole(own_file, {buffer.memory.get(), used});
  return PackedWitness::adopt(buffer.memory, used, circuit.sizes.wires, Bls12FrPrime::value);
}

void Adapter::write_matrices(const CircuitEntry& circuit, OutputFile& out,
                             const std::stop_token& stop) const {
  require();
  const Child child{
      {path_, "matrices", std::string(name_of(circuit.kind)), std::to_string(circuit.sector_bytes)},
      {},
      [&](std::span<const std::byte> bytes) { out.write(bytes); },
      circuit_time_limit,
      stop};
  require_success(child.run(), fmt::format("extracted the matrices of {}", circuit.name));
}

Bytes Adapter::aggregate(const std::string& vk_path, const std::string& srs_path,
                         std::span<const Claim> claims) const {
  require();
  Encoder input;
  input.value(std::uint64_t{claims.size()});
  for (const Claim& claim : claims) {
    input.list(claim.signals);
    input.list(claim.proof);
  }
  Bytes output;
  const Child child{
      {path_, "aggregate", std::filesystem::absolute(vk_path), std::filesystem::absolute(srs_path)},
      input.bytes,
      collect_in(output),
      request_time_limit};
  require_success(child.run(), "aggregated a sector's proofs");
  return output;
}

}  // namespace proofmill::filecoin
