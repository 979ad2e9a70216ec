// Filecoin's parts without a farm, for the tests and for trials. Keys are in FIL_PROOFS_PARAMETER_CACHE, with
// their manifest.json, and the matrices are kept beside them.
//
//   catalogue                    prints each circuit's name, size of sector and key's name
//   matrices CIRCUIT             extracts and reads the matrices, and prints their counts
//   key CIRCUIT                  makes a .params and a .vk from a seed; anyone can forge proofs with them
//   split REQUEST                checks the request, and prints each partition's count of public inputs
//   abc REQUEST                  prints the SHA-256 of a, of b and of c, for the last partition
//   prove REQUEST DEVICE PROOF   proves the first partition, and prints each stage's time

#include <fmt/core.h>
#include <sys/resource.h>

#include <cstdlib>

#include "base/stopwatch.hpp"
#include "math/ntt/roots.hpp"
#include "proofs/filecoin/installation.hpp"
#include "proofs/filecoin/request.hpp"
#include "proofs/groth16/setup.hpp"
#include "protocol/digest.hpp"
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
    const Request request = read_request_file(path);
    circuit = &circuit_for(request.kind, request.registered_proof);
    partitions = Adapter("").split(request.encode());
  }

  const CircuitEntry* circuit;
  std::vector<Partition> partitions;
};

void print_abc(const Split& split) {
  const groth16::Circuit circuit = matrices_of(*split.circuit);
  const PackedWitness packed = Adapter("").synthesise(*split.circuit, split.partitions.back().payload, {});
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

/// Of this process and the adapter's runs.
double cpu_seconds() {
  double seconds = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  }
  return seconds;
}

void prove(const std::string& request, const std::string& device, const std::string& path) {
  OutputFile out(path);
  const auto engine = open_engine(DeviceChoice::parse(device).settled(true));
  fmt::print("on {}\n", engine->name());
  auto lap = [watch = Stopwatch(), cpu = cpu_seconds()](std::string_view stage) mutable {
    const double before = std::exchange(cpu, cpu_seconds());
    fmt::print("{:8} {:8.3f} s {:8.3f} s of CPU\n", stage, watch.lap_ms() / 1000, cpu - before);
  };
  const Split split(request);
  lap("check");
  const Installation installation{Adapter(""),
                                  KeyFolder(folder(), read_manifest(folder() + "/manifest.json"))};
  const auto prover = engine->load(
      std::make_shared<const groth16::AnyKey>(load_key(installation, *split.circuit, folder(), tell, {})),
      KeyUse::once);
  lap("key");
  const SynthesisContext context{
      [&](std::size_t bytes) { return WitnessBuffer{engine->witness_allocator()(bytes)}; }};
  const PackedWitness witness =
      installation.adapter.synthesise(*split.circuit, split.partitions.front().payload, context);
  lap("witness");
  out.write(bellman::compress_proof(prover->prove(witness).proof));
  lap("proof");
  out.commit();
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
  } else if (is("key", 1)) {
    const CircuitEntry& circuit = require_circuit(words[1]);
    test::BellmanKeyWriter::write(groth16::make_seeded_key(matrices_of(circuit), 1),
                                  folder() + "/" + circuit.key_name());
  } else if (is("split", 1)) {
    const Split split(words[1]);
    for (const Partition& partition : split.partitions) fmt::print("{}\n", partition.signals.size());
  } else if (is("abc", 1)) {
    print_abc(Split(words[1]));
  } else if (is("prove", 3)) {
    prove(words[1], words[2], words[3]);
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
