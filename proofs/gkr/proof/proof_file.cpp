#include "proofs/gkr/proof/proof_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "proofs/gkr/part.hpp"
#include "proofs/gkr/proof/version_1.hpp"
#include "proofs/gkr/verifier/verifier.hpp"

namespace proofmill::gkr {
namespace {

struct Header {
  std::array<char, 8> magic{'P', 'M', 'I', 'L', 'L', 'G', 'K', 'R'};
  std::uint32_t version = 2;
  std::uint32_t field = 0;
};
static_assert(sizeof(Header) == proof_header_bytes);

struct PartHeader {
  std::uint64_t instances = 0;
  std::uint64_t bytes = 0;
};

Error fault(const std::string& reason) { return {ErrorKind::rejected, reason}; }

std::span<const std::byte> take(std::span<const std::byte>& file, std::uint64_t bytes) {
  if (file.size() < bytes) throw fault("it is cut short");
  return std::exchange(file, file.subspan(bytes)).first(bytes);
}

template <class T>
T take(std::span<const std::byte>& file) {
  T value;
  std::memcpy(&value, take(file, sizeof(T)).data(), sizeof(T));
  return value;
}

template <class T>
void put(std::byte* to, const T& value) {
  std::memcpy(to, &value, sizeof(T));
}

void add_times(Proved& proved, const PartOutcome& outcome) {
  for (const PhaseTime& phase : outcome.phases) add_phase_time(proved.phases, phase.name, phase.ms);
  if (proved.card_times && outcome.card_times) {
    proved.card_times->end = outcome.card_times->end;
    proved.card_times->kernel_ms += outcome.card_times->kernel_ms;
  } else {
    proved.card_times = outcome.card_times;
  }
}

void check_header(const Header& header, FieldId field) {
  if (header.magic != Header{}.magic) throw fault("it is not a GKR proof file");
  if (header.version == 0 || header.version > Header{}.version) {
    throw fault(fmt::format("it has version {}, and this program reads up to version {}", header.version,
                            Header{}.version));
  }
  if (header.field != static_cast<std::uint32_t>(field)) {
    throw fault(fmt::format("it is not over {}, as the circuit is", field_name(field)));
  }
}

}  // namespace

std::uint64_t next_part_instances(std::uint64_t left, std::uint32_t most) {
  // For parts smaller than this, padding costs less than the rounds and messages of a further part.
  constexpr std::uint64_t least_halved = 512;
  if (left >= most) return most;
  const std::uint64_t padded = std::bit_ceil(left);
  return padded >= least_halved && padded - left > padded / 4 ? padded / 2 : left;
}

std::uint64_t max_file_bytes(const Circuit& circuit, std::uint64_t instances, std::uint32_t part_instances) {
  const auto bytes_of = [&](std::uint64_t count) {
    return sizeof(PartHeader) + part_size(circuit, count).max_bytes();
  };
  std::uint64_t bytes = sizeof(Header) + instances / part_instances * bytes_of(part_instances);
  for (std::uint64_t left = instances % part_instances; left > 0;) {
    const std::uint64_t count = next_part_instances(left, part_instances);
    bytes += bytes_of(count);
    left -= count;
  }
  return bytes;
}

Proved prove_instances(PartProver& prover, const Circuit& circuit, const Instances& instances,
                       std::uint32_t part_instances, std::uint64_t first_instance) {
  part_instances = std::min(part_instances, prover.max_instances());
  Proved proved{Bytes(sizeof(Header))};
  Bytes& file = proved.proof;
  file.reserve(max_file_bytes(circuit, instances.count, part_instances));
  put(file.data(), Header{.field = static_cast<std::uint32_t>(circuit.field)});
  for (std::uint64_t done = 0; done < instances.count;) {
    const std::uint64_t count = next_part_instances(instances.count - done, part_instances);
    const std::size_t start = file.size() + sizeof(PartHeader);
    file.resize(start + part_size(circuit, count).max_bytes());
    const PartOutcome outcome = prover.prove(instances.slice(done, count), std::span(file).subspan(start));
    if (outcome.unsatisfied) {
      throw Error(ErrorCode::unsatisfied_witness,
                  fmt::format("instance {} does not satisfy the circuit: an output that must be zero is not",
                              first_instance + done + *outcome.unsatisfied),
                  "instances are counted from 0");
    }
    add_times(proved, outcome);
    put(&file[start - sizeof(PartHeader)], PartHeader{count, outcome.bytes});
    file.resize(start + outcome.bytes);
    done += count;
  }
  return proved;
}

void append_proof(Bytes& file, std::span<const std::byte> next) {
  if (!file.empty()) take<Header>(next);
  file.insert(file.end(), next.begin(), next.end());
}

bool is_version_1(std::span<const std::byte> file) {
  if (file.size() < sizeof(Header)) return false;
  const auto header = take<Header>(file);
  return header.magic == Header{}.magic && header.version == 1;
}

std::vector<PartView> read_parts(const Circuit& circuit, std::uint64_t instances,
                                 std::span<const std::byte> file) {
  const bool is_old = is_version_1(file);
  const std::size_t head_bytes = is_old ? 0 : sizeof(PartHead);
  const std::size_t output_bytes = (circuit.outputs - circuit.zero_outputs) *
                                   (is_old ? version_1_output_bytes(circuit) : circuit.output_bytes());
  check_header(take<Header>(file), circuit.field);
  std::vector<PartView> parts;
  std::uint64_t covered = 0;
  while (!file.empty()) {
    const auto header = take<PartHeader>(file);
    if (header.instances == 0 || header.instances > max_part_instances(circuit) ||
        header.bytes <= head_bytes + header.instances * output_bytes) {
      throw fault(fmt::format("part {} has a size that no proof of this circuit has", parts.size() + 1));
    }
    const auto bytes = take(file, header.bytes);
    parts.push_back(
        {covered, header.instances, bytes, bytes.subspan(head_bytes, header.instances * output_bytes)});
    covered += header.instances;
  }
  if (covered != instances) {
    throw fault(fmt::format("it covers {}, and there are {}", format_count(covered, "instance"),
                            format_count(instances)));
  }
  return parts;
}

std::optional<std::string> find_proof_fault(const Circuit& circuit, const Instances& instances,
                                            std::span<const std::byte> file) {
  if (is_version_1(file)) return "it has version 1, which has no commitment";
  std::vector<PartView> parts;
  try {
    parts = read_parts(circuit, instances.count, file);
  } catch (const Error& error) {
    return error.what();
  }
  std::vector<std::optional<std::string>> faults(parts.size());
  std::atomic<std::size_t> faulty = parts.size();
  parallel_for(parts.size(), 1, [&](std::size_t i) {
    if (i > faulty) return;
    faults[i] =
        find_fault(circuit, instances.slice(parts[i].first_instance, parts[i].instances), parts[i].bytes);
    if (faults[i]) faulty = i;
  });
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::optional<std::string>& found = faults[i];
    if (found) return parts.size() == 1 ? *found : fmt::format("in part {}, {}", i + 1, *found);
  }
  return std::nullopt;
}

}  // namespace proofmill::gkr
