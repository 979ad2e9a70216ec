// Filecoin's real circuits, with a key from a seed. A sector's time runs from its request, which is checked,
// to its partitions' verified proofs, through the same actors as `prove`.

#include <sys/resource.h>

#include <filesystem>
#include <future>

#include "base/scope_exit.hpp"
#include "cli/bench/proof_figures.hpp"
#include "cli/bench/report.hpp"
#include "cli/local_groth16.hpp"
#include "cli/progress.hpp"
#include "gpu/cards.hpp"
#include "gpu/primitives/primitives.hpp"
#include "proofs/filecoin/request.hpp"
#include "proofs/filecoin/runtime/installation.hpp"
#include "proofs/filecoin/runtime/reference.hpp"
#include "proofs/filecoin/witness/witness.hpp"
#include "proofs/groth16/setup.hpp"
#include "proofs/groth16/sparse/sparse_key.hpp"
#include "protocol/digest.hpp"
#include "systems/groth16/worker/host_key.hpp"
#include "worker/device_choice.hpp"

namespace proofmill::cli {
namespace {

using filecoin::CircuitEntry;
using filecoin::Partitions;

struct FilecoinBenchArguments : BenchArguments {
  std::string circuit, request;
  bool empty_sector = false;
  bool sparse = false;
  bool witnesses_only = false;
};

/// The CPU time of all threads of this process, and of the adapter's finished runs.
double cpu_ms() {
  double ms = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      ms += static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_usec) / 1e3;
  }
  return ms;
}

/// The encoded requests to prove, all for one circuit.
struct Requests {
  Requests(const FilecoinBenchArguments& arguments, unsigned count) {
    if (arguments.circuit.empty() == arguments.request.empty())
      throw bad_input("give either --circuit or --request", "for example, --circuit porep-32g");
    if (!arguments.request.empty()) {
      const filecoin::RequestFile file(arguments.request);
      const filecoin::Request head = filecoin::decode_head(file.encoded());
      circuit = &filecoin::circuit_for(head.kind, head.registered_proof);
      encoded.emplace_back(file.encoded().begin(), file.encoded().end());
      return;
    }
    circuit = &filecoin::require_circuit(arguments.circuit);
    if (arguments.empty_sector && circuit->kind != filecoin::Kind::porep)
      throw bad_input("--empty-sector is only for a PoRep");
    for (unsigned sector = 1; sector <= count; ++sector)
      encoded.push_back(adapter.generate(*circuit, sector, !arguments.empty_sector));
  }

  [[nodiscard]] Partitions check(std::size_t index) const {
    return adapter.split(*circuit, encoded[index % encoded.size()]);
  }

  filecoin::Adapter adapter{""};
  const CircuitEntry* circuit;
  std::vector<Bytes> encoded;
};

/// Checks the first request twice, since the first check also derives Poseidon's constants.
Partitions report_check(const Requests& requests, Report& report) {
  Partitions partitions = requests.check(0);
  const double cpu_before = cpu_ms();
  const Stopwatch watch;
  static_cast<void>(requests.check(0));
  report.add("circuit", std::string(requests.circuit->name));
  report.add("constraints", std::uint64_t{requests.circuit->sizes.rows});
  report.add("partitions", partitions.list.size());
  report.add("request_bytes", requests.encoded[0].size());
  report.add("check_ms", watch.elapsed_ms());
  report.add("check_cpu_ms", cpu_ms() - cpu_before);
  return partitions;
}

/// As in a worker's pool, the buffer's pages are in memory already.
void report_witnesses(const CircuitEntry& circuit, const Partitions& partitions, const DeviceChoice& device,
                      unsigned repeats, Report& report) {
  std::shared_ptr<std::byte> buffer;
  std::size_t buffer_bytes = 0;
  const auto reuse = [&](std::size_t bytes) {
    if (bytes > buffer_bytes) buffer = allocate_pageable(buffer_bytes = bytes);
    return WitnessBuffer{buffer};
  };
  const SynthesisContext context{.allocate = reuse, .takes_outline = device.kind == DeviceChoice::Kind::cuda};
  const std::size_t count = partitions.list.size();
  std::vector<std::string> digests;
  for (std::size_t i = 0; i < count; ++i) {
    const Witness witness = make_witness(circuit, partitions.payload(i), context);
    const auto* const outlined = std::get_if<OutlinedWitness>(&witness);
    const PackedWitness packed =
        outlined != nullptr ? gpu::fill_on_card(device.card, *outlined) : std::get<PackedWitness>(witness);
    digests.push_back(to_hex(sha256(packed.bytes())));
  }
  const double cpu_before = cpu_ms();
  for (std::size_t i = 0; i < repeats * count; ++i)
    static_cast<void>(make_witness(circuit, partitions.payload(i % count), context));
  report.add("witness_cpu_ms", (cpu_ms() - cpu_before) / static_cast<double>(repeats * count));
  report.add("witness_sha256", std::move(digests));
}

class PartitionSource final : public WitnessSource {
 public:
  PartitionSource(const CircuitEntry& circuit, std::span<const std::byte> payload)
      : circuit_(circuit), payload_(payload) {}

  [[nodiscard]] SynthesisNeeds needs() const override {
    return {circuit_.witness_bytes(), witness_working_bytes(circuit_)};
  }

  [[nodiscard]] Synthesised synthesise(const SynthesisContext& context) const override {
    return {make_witness(circuit_, payload_, context)};
  }

 private:
  const CircuitEntry& circuit_;
  std::span<const std::byte> payload_;
};

std::shared_ptr<groth16::AnyKey> make_key(const Requests& requests, Progress& progress) {
  progress.stage("extracting the matrices");
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("proofmill-bench-" + random_hex(8));
  const ScopeExit remove([&] {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  });
  groth16::Circuit matrices =
      load_matrices(requests.adapter, *requests.circuit, folder, [](const std::string&) {}, {});
  progress.stage("making a key from a seed");
  return std::make_shared<groth16::AnyKey>(groth16::make_seeded_key(std::move(matrices), 1));
}

/// The ordinary form has a scalar for every row.
double first_nonzero_share(const groth16::AnyKey& key, const Requests& requests) {
  if (!is_sparse(key.shape().form)) return 1;
  const SynthesisContext context{
      .allocate = [](std::size_t bytes) { return WitnessBuffer{allocate_pageable(bytes)}; }};
  const Witness witness = make_witness(*requests.circuit, requests.check(0).payload(0), context);
  return h_nonzero_share(std::get<groth16::ProvingKey<Bls12>>(key.key).circuit,
                         std::get<PackedWitness>(witness));
}

void report_proofs(const FilecoinBenchArguments& arguments, const Requests& requests,
                   const DeviceChoice& device, Progress& progress, Report& report) {
  const auto engine = open_engine(device, arguments.tuning);
  const bool on_card = device.kind == DeviceChoice::Kind::cuda;
  report.add("device", engine->name());
  Stopwatch watch;
  auto key = make_key(requests, progress);
  if (arguments.sparse) {
    progress.stage("deriving the key's sparse form");
    const groth16::Reference reference = choose_reference(
        requests.adapter, *requests.circuit, std::get<groth16::ProvingKey<Bls12>>(key->key).circuit);
    *key = make_sparse_test_key(std::move(*key), reference);
  }
  report.add("h_nonzero_share", first_nonzero_share(*key, requests));
  // If the card will stream the points from the host, compute them first, so the host need not keep their
  // logarithms too.
  if (on_card && !engine->has_room_for(*groth16::host_key(key))) gpu::expand_key(device.card, *key);
  progress.stage("loading the key");
  std::vector<AttemptTrace> traces;  // The node appends only while `farm.run` blocks this thread.
  EmbeddedFarm farm(
      {.engines = {engine}, .on_trace = [&](const AttemptTrace& trace) { traces.push_back(trace); }});
  const CircuitId id = farm.add_circuit(local_circuit(std::move(key), KeyUse::resident));
  report.add("setup_s", watch.lap_ms() / 1000);

  const auto prove = [&](const Partitions& partitions) {
    Job job{id};
    for (std::size_t i = 0; i < partitions.list.size(); ++i) {
      job.inputs.push_back({std::make_shared<PartitionSource>(*requests.circuit, partitions.payload(i)),
                            partitions.list[i].signals});
    }
    std::vector<Verified> proofs;
    for (Outcome& outcome : farm.run(std::move(job))) proofs.push_back(unwrap(std::move(outcome)));
    return proofs;
  };
  progress.stage("proving one request at a time");
  std::size_t verified = prove(requests.check(0)).size();
  watch.lap_ms();
  const std::vector<Verified> alone = prove(requests.check(0));
  report.add("alone_ms", watch.lap_ms());
  report.add("phases_ms", median_phases(alone));
  verified += alone.size();

  // Each request is checked while the one before is proved.
  progress.stage("proving requests in a row");
  traces.clear();
  std::future<std::vector<Verified>> earlier;
  for (unsigned i = 0; i < arguments.repeats; ++i) {
    auto later = std::async(std::launch::async, prove, requests.check(i));
    if (earlier.valid()) verified += earlier.get().size();
    earlier = std::move(later);
  }
  verified += earlier.get().size();
  report.add("steady_ms", watch.lap_ms() / arguments.repeats);
  report.add("kernel_percent", kernel_percent(traces));
  report.add("proofs_verified", verified);
  report.add("peak_host_gib", peak_host_gib());
  if (on_card) report.add("card_gib", static_cast<double>(gpu::bytes_in_use(device.card)) / (1 << 30));
}

void bench_filecoin(const FilecoinBenchArguments& arguments) {
  const DeviceChoice asked = DeviceChoice::parse(arguments.device);
  Progress progress;
  Report report;
  progress.stage("making the requests");
  const Requests requests(arguments, arguments.witnesses_only ? 1 : arguments.repeats);
  const DeviceChoice device =
      asked.settled(!arguments.witnesses_only || requests.circuit->kind == filecoin::Kind::window_post);
  progress.stage("making the witnesses");
  report_witnesses(*requests.circuit, report_check(requests, report), device, arguments.repeats, report);
  if (!arguments.witnesses_only) report_proofs(arguments, requests, device, progress, report);
  progress.finish();
  report.print(arguments.json);
}

const Registration register_filecoin(68, [](Command root) {
  auto [command, arguments] =
      root.group("bench").add("filecoin", "Filecoin's circuits, from request to proofs", bench_filecoin);
  command.option("--circuit", arguments.circuit, "Generate sectors for this circuit, such as porep-32g")
      .value_name("NAME");
  command.option("--request", arguments.request, "Take this request, as `submit` reads it")
      .value_name("FILE");
  command.flag("--empty-sector", arguments.empty_sector, "Generate a PoRep's sectors with no data")
      .excludes("--request");
  command.flag("--sparse", arguments.sparse, "Prove with the key's sparse form");
  command.flag("--witnesses-only", arguments.witnesses_only, "Make no key and no proof");
  add_device(command, arguments.device);
  add_gpu_memory(command, arguments.tuning);
  command.option("--repeats", arguments.repeats, "Timed runs, after one to warm up").range(1, 1000);
  command.flag("--json", arguments.json, "Print one JSON object");
});

}  // namespace
}  // namespace proofmill::cli
