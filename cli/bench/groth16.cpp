// Whole proofs, through the same actors as `prove`. A time runs from submitting a packed witness to holding
// its verified proof.

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "actors/embedded_farm.hpp"
#include "cli/bench/report.hpp"
#include "cli/progress.hpp"
#include "gpu/cards.hpp"
#include "gpu/primitives.hpp"
#include "proofs/groth16/generated/generated.hpp"
#include "proofs/groth16/setup.hpp"
#include "worker/device_choice.hpp"

namespace proofmill::cli {
namespace {

struct Groth16BenchArguments : BenchArguments {
  std::string shape = "dense";
  std::optional<std::uint64_t> constraints;
  std::optional<unsigned> batch;
};

groth16::GeneratedCircuit generate(const Groth16BenchArguments& arguments) {
  if (arguments.shape == "dense") {
    const std::uint64_t filling =
        (std::uint64_t{1} << arguments.log_size) - groth16::dense_public_signals - 1;
    return groth16::generate_dense(chosen_curve(arguments), groth16::Form::snarkjs,
                                   arguments.constraints.value_or(filling), arguments.seed);
  }
  if (arguments.curve == "bn254") throw bad_input("the PoRep-shaped circuit is on BLS12-381 only");
  const std::uint64_t scaled = (groth16::porep_constraints << arguments.log_size) >> 27;
  return groth16::generate_porep_shaped(arguments.constraints.value_or(scaled), arguments.seed);
}

std::vector<PhaseTime> median_phases(const std::vector<Verified>& runs) {
  std::vector<PhaseTime> phases = runs.front().phases;
  for (std::size_t i = 0; i < phases.size(); ++i) {
    std::vector<double> samples(runs.size());
    std::ranges::transform(runs, samples.begin(), [i](const Verified& run) { return run.phases[i].ms; });
    phases[i].ms = median(samples);
  }
  return phases;
}

double resident_host_gib() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize() / (1 << 30);
}

double peak_host_gib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / (1 << 20);
}

void bench_groth16(const Groth16BenchArguments& arguments) {
  const DeviceChoice device = DeviceChoice::parse(arguments.device).settled(true);
  const bool on_card = device.kind == DeviceChoice::Kind::cuda;
  const auto engine = open_engine(device, arguments.tuning);
  Progress progress;
  Stopwatch watch;
  progress.stage("generating the circuit");
  groth16::GeneratedCircuit generated = generate(arguments);
  const groth16::Circuit& circuit = generated.circuit;
  const PackedWitness packed = generated.witness(engine->witness_allocator());
  const JobInput witness{std::make_shared<const ReadyWitness>(packed),
                         packed.public_signals(circuit.shape.public_signals)};
  Report report;
  report.add("device", engine->name());
  report.add("shape", arguments.shape);
  report.add("curve", std::string(curve_name(circuit.shape.curve)));
  report.add("constraints", generated.constraints);
  report.add("wires", std::uint64_t{circuit.shape.wires});
  report.add("matrix_entries",
             circuit.a.terms.size() + circuit.b.terms.size() +
                 (circuit.shape.form == groth16::Form::bellman ? circuit.c.terms.size() : 0));

  progress.stage("making the key");
  auto key = std::make_shared<groth16::AnyKey>(groth16::make_test_key(std::move(generated.circuit)));
  // A capped card streams points from the host, which then need not hold their logarithms too.
  if (on_card && arguments.tuning.memory_bytes) gpu::expand_key(device.card, *key);
  progress.stage("loading the key");
  EmbeddedFarm farm({{engine}});
  const CircuitId id = farm.add_circuit(std::move(key), chosen_key_use(arguments));
  report.add("setup_s", watch.lap_ms() / 1000);

  std::vector<Verified> proofs;
  const auto time_job = [&](unsigned partitions) {
    watch.lap_ms();
    std::vector<Outcome> outcomes = farm.run({id, {partitions, witness}});
    const double ms = watch.lap_ms();
    for (Outcome& outcome : outcomes) proofs.push_back(unwrap(std::move(outcome)));
    return ms;
  };
  progress.stage("proving one at a time");
  std::vector<double> alone_ms(arguments.repeats + 1);
  std::ranges::generate(alone_ms, [&] { return time_job(1); });
  report.add("phases_ms", median_phases({proofs.begin() + 1, proofs.end()}));
  report.add("alone_ms", warm_median(alone_ms));

  progress.stage("proving a batch");
  const unsigned batch = arguments.batch.value_or(2 * arguments.repeats);
  const double steady_ms = time_job(batch) / batch;
  progress.finish();
  report.add("steady_ms", steady_ms);
  report.add("proofs_per_second", 1000 / steady_ms);
  report.add("proofs_verified", proofs.size());
  report.add("peak_host_gib", peak_host_gib());
  report.add("host_gib", resident_host_gib());
  if (on_card) report.add("card_gib", static_cast<double>(gpu::bytes_in_use(device.card)) / (1 << 30));
  report.print(arguments.json);
}

const Registration registration(60, [](Command root) {
  auto [command, arguments] =
      root.group("bench", "Time proofs, their kernels and the farm on generated inputs")
          .add("groth16", "Whole proofs, each verified", bench_groth16);
  command.option("--shape", arguments.shape, "The kind of circuit").choices({"dense", "porep"});
  add_bench_options(command, arguments);
  command.option("--constraints", arguments.constraints, "An exact size")
      .range(1, 1 << 28)
      .excludes("--log-size");
  command.option("--batch", arguments.batch, "Proofs in the steady run; twice the repeats by default")
      .range(1, 1'000'000);
  add_gpu_memory(command, arguments.tuning);
  add_msm_options(command, arguments);
});

}  // namespace
}  // namespace proofmill::cli
