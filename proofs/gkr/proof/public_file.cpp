#include "proofs/gkr/proof/public_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "proofs/gkr/verifier/verifier.hpp"

namespace proofmill::gkr {
namespace {

struct PublicHeader {
  std::array<char, 8> magic{'P', 'M', 'I', 'L', 'L', 'P', 'U', 'B'};
  std::uint32_t version = 1;
  std::uint32_t field = 0;
  std::uint64_t instances = 0;
  std::uint64_t public_values = 0;
};

}  // namespace

bool is_public_file(std::span<const std::byte> bytes) {
  constexpr auto magic = PublicHeader{}.magic;
  return bytes.size() >= magic.size() && std::memcmp(bytes.data(), magic.data(), magic.size()) == 0;
}

std::uint64_t public_file_bytes(const Circuit& circuit, std::uint64_t instances) {
  return sizeof(PublicHeader) + instances * instance_bytes(circuit, 0);
}

Bytes make_public_file(const Circuit& circuit, const Instances& instances) {
  PublicHeader header{.field = static_cast<std::uint32_t>(circuit.field),
                      .public_values = circuit.public_inputs};
  header.instances = instances.count;
  Bytes file(public_file_bytes(circuit, instances.count));
  const auto values = std::ranges::copy(std::as_bytes(std::span(&header, 1)), file.begin()).out;
  std::ranges::copy(public_values(circuit, instances), values);
  return file;
}

Instances read_public_file(std::span<const std::byte> bytes, const std::string& name,
                           const Circuit& circuit) {
  if (!is_public_file(bytes)) throw bad_input(name + " is not a file of public inputs");
  PublicHeader header;
  if (bytes.size() < sizeof header) throw bad_input(name + " is cut short");
  std::memcpy(static_cast<void*>(&header), bytes.data(), sizeof header);
  if (header.version != PublicHeader{}.version) {
    throw bad_input(fmt::format("{} has version {}, and this program reads version {}", name, header.version,
                                PublicHeader{}.version));
  }
  if (header.field != static_cast<std::uint32_t>(circuit.field) ||
      header.public_values != circuit.public_inputs) {
    throw bad_input(
        fmt::format("{} does not fit the circuit, which is over {} and has {}", name,
                    field_name(circuit.field), format_count(circuit.public_inputs, "public input")),
        "it was probably made for another circuit");
  }
  const Instances instances{bytes.subspan(sizeof header), header.instances, 0, true};
  const std::size_t each = instance_bytes(circuit, 0);
  const std::size_t size = instances.bytes.size();
  if (instances.count == 0 || (each == 0 ? size != 0 : size % each != 0 || size / each != instances.count)) {
    throw bad_input(fmt::format("{} declares {} of {} each, but has {} of values", name,
                                format_count(instances.count, "instance"), format_count(each, "byte"),
                                format_count(size, "byte")),
                    "it is cut short or damaged");
  }
  if (const auto index = find_noncanonical(circuit.field, instances.bytes)) {
    throw bad_input(fmt::format("value {} of instance {} in {} is not below the modulus of {}",
                                *index % circuit.public_inputs, *index / circuit.public_inputs, name,
                                field_name(circuit.field)));
  }
  return instances;
}

}  // namespace proofmill::gkr
