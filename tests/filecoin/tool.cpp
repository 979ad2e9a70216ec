// Filecoin's parts without a farm, for the tests and for trials. Keys are in FIL_PROOFS_PARAMETER_CACHE, with
// their manifest.json, and the matrices are kept beside them.
//
//   catalogue                  prints each circuit's name, size of sector and key's name
//   matrices CIRCUIT           extracts and reads the matrices, and prints their counts
//   key CIRCUIT DEVICE         makes a .params and a .vk from a seed, and prints the digest of the .params
//   prepared-key CIRCUIT FILE  makes the .vk, and the same key as a worker's prepared file, which is smaller
//   sparse-key CIRCUIT FILE    the same with the key's sparse form, as a worker's optimised file
//   both-forms CIRCUIT DEVICE  prints the SHA-256 of one unblinded proof from each form of that key
//   request CIRCUIT SECTOR data|empty   prints a request for a generated sector
//   split REQUEST              checks the request, and prints each partition's count of public inputs
//   abc REQUEST                prints the SHA-256 of a, of b and of c, for the last partition
//   verify VK PROOF INPUTS     prints the proof compressed, if our verifier accepts it
//
// Anyone can forge proofs with these keys.

#include <fmt/core.h>
#include <openssl/evp.h>

#include <cstdlib>
#include <filesystem>

#include "gpu/primitives/primitives.hpp"
#include "math/ntt/roots.hpp"
#include "proofs/filecoin/bincode.hpp"
#include "proofs/filecoin/request.hpp"
#include "proofs/filecoin/runtime/installation.hpp"
#include "proofs/filecoin/runtime/reference.hpp"
#include "proofs/filecoin/witness/witness.hpp"
#include "proofs/groth16/bellman/key_reader.hpp"
#include "proofs/groth16/prepared_key.hpp"
#include "proofs/groth16/proof.hpp"
#include "proofs/groth16/setup.hpp"
#include "proofs/groth16/sparse/sparse_key.hpp"
#include "proofs/groth16/verifier.hpp"
#include "protocol/digest.hpp"
#include "systems/groth16/worker/host_key.hpp"
#include "tests/filecoin/key_writer.hpp"
#include "worker/device_choice.hpp"

namespace proofmill::filecoin {
namespace {

std::string folder() {
  const char* const path = std::getenv("FIL_PROOFS_PARAMETER_CACHE");
  if (path == nullptr) throw bad_input("FIL_PROOFS_PARAMETER_CACHE is not set");
  return path;
}

void tell(const std::string& line) { fmt::print(stderr, "{}\n", line); }

groth16::Circuit matrices_of(const CircuitEntry& circuit) {
  return load_matrices(Adapter(""), circuit, folder(), tell, {});
}

struct Split {
  explicit Split(const std::string& path) {
    const RequestFile request(path);
    const Request head = decode_head(request.encoded());
    circuit = &circuit_for(head.kind, head.registered_proof);
    partitions = Adapter("").split(*circuit, request.encoded());
  }

  const CircuitEntry* circuit;
  Partitions partitions;
};

void print_abc(const Split& split) {
  const groth16::Circuit circuit = matrices_of(*split.circuit);
  const auto payload = split.partitions.payload(split.partitions.list.size() - 1);
  const auto packed = std::get<PackedWitness>(make_witness(*split.circuit, payload, {}));
  std::vector<std::uint32_t> full_before{0};
  for (const WitnessBlock& block : packed.blocks())
    full_before.push_back(full_before.back() + count_bits(block.full));
  const WitnessView witness{packed.blocks().data(), full_before.data(), packed.full_values().data()};
  for (const groth16::Matrix* matrix : {&circuit.a, &circuit.b, &circuit.c}) {
    std::vector<Bls12Fr> values(split.circuit->sizes.rows);
    parallel_for(values.size(), 4096, [&](std::size_t constraint) {
      const std::size_t row = reverse_bits(constraint, circuit.shape.log_domain);
      values[constraint] =
          groth16::sum_terms<Bls12Fr>(matrix->terms.data(), matrix->row_start[row],
                                      matrix->row_start[row + 1], 1, matrix->dictionary.data(), witness);
    });
    fmt::print("{}\n", to_hex(sha256(std::as_bytes(std::span(values)))));
  }
}

std::string quoted_base64(std::span<const std::byte> bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  text.back() = '"';
  return '"' + text;
}

void print_request(const Bytes& encoded) {
  Decoder in(encoded, "the request");
  static_cast<void>(in.value<std::uint32_t>());
  const auto kind = in.value<std::uint32_t>();
  fmt::print(R"({{"proof_kind": "{}")", wire_kind_names.at(kind));
  for (const char* name : {"registered_proof", "miner_id"})
    fmt::print(R"(, "{}": {})", name, in.value<std::uint64_t>());
  fmt::print(R"(, "partition_index": {})", in.value<std::uint32_t>());
  for (const char* name : {"randomness", "comm_r_old", "comm_r_new", "comm_d_new"})
    fmt::print(R"(, "{}": {})", name, quoted_base64(in.list()));
  std::string proofs;
  for (auto count = in.value<std::uint64_t>(); count > 0; --count)
    proofs += quoted_base64(in.list()) + (count > 1 ? ", " : "");
  const bool is_porep = static_cast<Kind>(kind) == Kind::porep;
  fmt::print(R"(, "vanilla_proof": {}, "vanilla_proofs": [{}]}})", is_porep ? proofs : R"("")",
             is_porep ? "" : proofs);
}

groth16::AnyKey seeded_key(const CircuitEntry& circuit) {
  return groth16::make_seeded_key(matrices_of(circuit), 1);
}

groth16::AnyKey sparse_form(const CircuitEntry& circuit, groth16::AnyKey key) {
  tell("deriving the key's sparse form");
  const groth16::Reference reference =
      choose_reference(Adapter(""), circuit, std::get<groth16::ProvingKey<Bls12>>(key.key).circuit);
  return make_sparse_test_key(std::move(key), reference);
}

void print_both_forms(const CircuitEntry& circuit, const DeviceChoice& device) {
  const auto engine = open_engine(device);
  const PackedWitness witness = make_check_witness(Adapter(""), circuit);
  const auto print_proof = [&](const groth16::AnyKey& key) {
    // The shard that has the whole key returns the proof before it is blinded.
    Bytes sum = engine->load(groth16::host_key(slice_key(key, {})), KeyUse::once)->prove(witness).proof;
    if (is_sparse(key.shape().form)) sum.pop_back();
    fmt::print("{}\n", to_hex(sha256(sum)));
  };
  groth16::AnyKey key = seeded_key(circuit);
  print_proof(key);
  print_proof(sparse_form(circuit, std::move(key)));
}

void write_key(const CircuitEntry& circuit, const DeviceChoice& device) {
  groth16::AnyKey key = seeded_key(circuit);
  if (device.kind == DeviceChoice::Kind::cuda) gpu::expand_key(device.card, key);
  tell("writing the key");
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_DigestInit_ex(state.get(), EVP_blake2b512(), nullptr);
  test::BellmanKeyWriter::write(key, folder() + "/" + circuit.key_name(), [&](auto bytes) {
    EVP_DigestUpdate(state.get(), bytes.data(), bytes.size());
  });
  std::array<unsigned char, EVP_MAX_MD_SIZE> hash{};
  EVP_DigestFinal_ex(state.get(), hash.data(), nullptr);
  fmt::print("{}\n", to_hex(std::as_bytes(std::span(hash)).first(digest_digits / 2)));
}

/// A worker takes the start of the file's name for the digest of the .params.
void write_prepared(const CircuitEntry& circuit, const groth16::AnyKey& key,
                    const std::filesystem::path& path) {
  test::BellmanKeyWriter::write_vk(key, folder() + "/" + circuit.key_name());
  tell("writing the key");
  OutputFile out(path);
  PreparedWriter file(out, path.stem(), {});
  write_prepared_key(key, file);
  out.commit();
}

/// The proof's points are given uncompressed. The inputs are 32 bytes each, little-endian.
void verify(const std::string& vk, const std::string& proof_path, const std::string& inputs_path) {
  const InputFile points(proof_path);
  const InputFile inputs(inputs_path);
  constexpr std::size_t g1_bytes = bellman::point_bytes<Bls12G1>;
  groth16::Proof<Bls12> proof{};
  if (points.bytes().size() != 4 * g1_bytes || !bellman::decode_point(points.bytes().data(), proof.a) ||
      !bellman::decode_point(&points.bytes()[g1_bytes], proof.b) ||
      !bellman::decode_point(&points.bytes()[3 * g1_bytes], proof.c))
    throw bad_input(proof_path + " does not hold three points");
  PublicSignals signals(inputs.bytes().size() / sizeof(U256));
  std::ranges::copy(inputs.bytes().first(signals.size() * sizeof(U256)),
                    std::as_writable_bytes(std::span(signals)).begin());
  const Bytes encoded = proof.encode();
  const auto fault =
      groth16::make_verifier(bellman::read_verifying_key(InputFile(vk)))->find_fault(signals, encoded);
  if (fault) throw Error(ErrorKind::rejected, *fault);
  fmt::print("{}\n", to_hex(bellman::compress_proof(encoded)));
}

void run(const std::vector<std::string>& words) {
  const auto is = [&](std::string_view command, std::size_t arguments) {
    return words.size() == arguments + 1 && words[0] == command;
  };
  if (is("catalogue", 0)) {
    for (const CircuitEntry& circuit : catalogue())
      fmt::print("{} {} {}\n", circuit.name, circuit.sector_bytes, circuit.key_name());
  } else if (is("matrices", 1)) {
    const CircuitEntry& entry = require_circuit(words[1]);
    const groth16::Circuit circuit = matrices_of(entry);
    fmt::print("{} constraints; {}, {} and {} terms\n", entry.sizes.rows, circuit.a.terms.size(),
               circuit.b.terms.size(), circuit.c.terms.size());
  } else if (is("key", 2)) {
    write_key(require_circuit(words[1]), DeviceChoice::parse(words[2]));
  } else if (is("prepared-key", 2)) {
    const CircuitEntry& circuit = require_circuit(words[1]);
    write_prepared(circuit, seeded_key(circuit), words[2]);
  } else if (is("sparse-key", 2)) {
    const CircuitEntry& circuit = require_circuit(words[1]);
    write_prepared(circuit, sparse_form(circuit, seeded_key(circuit)), words[2]);
  } else if (is("both-forms", 2)) {
    print_both_forms(require_circuit(words[1]), DeviceChoice::parse(words[2]));
  } else if (is("request", 3)) {
    print_request(Adapter("").generate(require_circuit(words[1]), std::stoull(words[2]), words[3] == "data"));
  } else if (is("split", 1)) {
    const Split split(words[1]);
    for (const auto& partition : split.partitions.list) fmt::print("{}\n", partition.signals.size());
  } else if (is("abc", 1)) {
    print_abc(Split(words[1]));
  } else if (is("verify", 3)) {
    verify(words[1], words[2], words[3]);
  } else {
    throw bad_input("the head of tests/filecoin/tool.cpp lists the commands");
  }
}

}  // namespace
}  // namespace proofmill::filecoin

int main(int argc, char** argv) {
  try {
    proofmill::filecoin::run({argv + 1, argv + argc});
    return 0;
  } catch (...) {
    const proofmill::Error error = proofmill::current_error();
    std::fprintf(stderr, "error: %s\n%s\n", error.what(), error.hint().c_str());
    return static_cast<int>(error.kind());
  }
}
