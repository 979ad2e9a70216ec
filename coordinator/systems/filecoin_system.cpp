#include "coordinator/systems/filecoin_system.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "proofs/filecoin/bincode.hpp"
#include "proofs/filecoin/request.hpp"
#include "proofs/groth16/bellman/key_reader.hpp"
#include "proofs/groth16/bellman/points.hpp"
#include "proofs/groth16/verifier.hpp"

namespace proofmill::filecoin {
namespace {

class FilecoinCircuit final : public OpenCircuit {
 public:
  FilecoinCircuit(Installation installation, const CircuitEntry& circuit)
      : installation_(std::move(installation)), circuit_(circuit) {
    const KeyFile vk = installation_.keys.verifying_key(circuit);
    vk.check();
    const InputFile file(vk.path);
    const auto key = bellman::read_verifying_key(file);
    if (key.inputs.size() != circuit.sizes.inputs)
      throw environment_error(fmt::format("{} is not the verifying key of {}", vk.path, circuit.name),
                              vk.remedy);
    verifier = groth16::make_verifier(key);
    fingerprint = sha256(file.bytes());
  }

  [[nodiscard]] Split split(Split request, const FarmRoom& /*room*/, BlobStore& store) const override {
    const Bytes bytes = read_request(request);
    const Request head = decode_head(bytes);
    if (const CircuitEntry& meant = circuit_for(head.kind, head.registered_proof); &meant != &circuit_) {
      throw bad_input(fmt::format("{} is a request for {}, not for {}", request.inputs[0].name, meant.name,
                                  circuit_.name));
    }
    if (is_aggregated(head.kind, head.registered_proof)) installation_.keys.srs(circuit_).check();

    Split split{.closing = head.encode()};
    Bytes payloads;
    for (const Partition& partition : installation_.adapter.split(bytes)) {
      const auto place = static_cast<std::uint32_t>(split.inputs.size());
      const auto signals = std::as_bytes(std::span(partition.signals));
      split.inputs.push_back({.kind = Input::Kind::raw,
                              .place = place,
                              .offset = payloads.size(),
                              .size = partition.payload.size(),
                              .digest = sha256(partition.payload),
                              .name = fmt::format("partition {}", place),
                              .detail = {signals.begin(), signals.end()}});
      payloads.insert(payloads.end(), partition.payload.begin(), partition.payload.end());
    }
    split.blobs = {store.put(payloads)};
    return split;
  }

  [[nodiscard]] Expectation expect(const Input& input, const BlobHold& /*blob*/) const override {
    PublicSignals signals(input.detail.size() / sizeof(U256));
    std::copy_n(input.detail.begin(), signals.size() * sizeof(U256),
                std::as_writable_bytes(std::span(signals)).begin());
    return {std::move(signals), input.digest};
  }

 private:
  static Bytes read_request(const Split& request) {
    if (request.inputs.size() != 1)
      throw bad_input(fmt::format("a Filecoin job is one request, and this has {}", request.inputs.size()));
    const Input& input = request.inputs[0];
    if (input.size > max_request_bytes) throw bad_input(input.name + " is larger than 256 MiB");
    Bytes bytes = request.blobs.at(input.blob)->read(input.offset, input.size);
    const bool is_encoded = !bytes.empty() && bytes[0] == std::byte{format_version};
    return is_encoded ? std::move(bytes) : parse_request(bytes, input.name).encode();
  }

  Installation installation_;
  const CircuitEntry& circuit_;
};

class FilecoinSystem final : public ProofSystem {
 public:
  explicit FilecoinSystem(Installation installation) : installation_(std::move(installation)) {}

  [[nodiscard]] std::shared_ptr<const OpenCircuit> open(CircuitSpec& spec,
                                                        std::span<const BlobHold> /*files*/) const override {
    const CircuitEntry& circuit = require_circuit(spec.builtin);
    installation_.adapter.require();
    const std::string digest = installation_.keys.verifying_key(circuit).digest;
    const auto digits = std::as_bytes(std::span(digest));
    spec.shape = circuit.shape();
    spec.key_bytes = circuit.key_bytes();
    spec.work = spec.shape.domain();
    spec.detail.assign(digits.begin(), digits.end());
    return std::make_shared<const FilecoinCircuit>(installation_, circuit);
  }

  [[nodiscard]] Output join(std::span<const std::byte> closing,
                            std::span<const PartitionResult> results) const override {
    Bytes proof;
    for (const PartitionResult& result : results) {
      const Bytes compressed = bellman::compress_proof(result.proof);
      proof.insert(proof.end(), compressed.begin(), compressed.end());
    }
    const Request head = decode_head(closing);
    if (is_aggregated(head.kind, head.registered_proof))
      proof = aggregate(circuit_for(head.kind, head.registered_proof), results, proof);
    return {{{"proof.bin", std::move(proof)}}};
  }

 private:
  [[nodiscard]] Bytes aggregate(const CircuitEntry& circuit, std::span<const PartitionResult> results,
                                std::span<const std::byte> proofs) const {
    std::vector<Claim> claims;
    for (const PartitionResult& result : results)
      claims.push_back(
          {result.signals, proofs.subspan(claims.size() * bellman::proof_bytes, bellman::proof_bytes)});
    const KeyFile vk = installation_.keys.verifying_key(circuit);
    const KeyFile srs = installation_.keys.srs(circuit);
    vk.check();
    srs.check();
    return installation_.adapter.aggregate(vk.path, srs.path, claims);
  }

  Installation installation_;
};

}  // namespace

std::shared_ptr<const ProofSystem> make_system(Installation installation) {
  return std::make_shared<const FilecoinSystem>(std::move(installation));
}

}  // namespace proofmill::filecoin
