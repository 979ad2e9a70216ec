// One part of a GKR proof, with its circuit on the device and its inputs and proof in the memory that the
// device reaches fastest. Every run must give the same messages, and the last one is verified.

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "base/input_file.hpp"
#include "cli/bench/report.hpp"
#include "cli/gkr/proving.hpp"
#include "proofs/gkr/benchmark_layer.hpp"
#include "proofs/gkr/expander/files.hpp"
#include "proofs/gkr/part.hpp"
#include "proofs/gkr/soundness.hpp"
#include "proofs/gkr/verifier/verifier.hpp"
#include "worker/host/host_memory.hpp"

namespace proofmill::cli {
namespace {

struct GkrBenchArguments {
  std::string device = "auto";
  std::string field;
  std::string wiring = "identity";
  std::string circuit, witness;
  std::optional<unsigned> instances;
  unsigned log_size = 20;
  unsigned repeats = 5;
  std::uint64_t seed = 1;
  bool commitment = false;
  bool json = false;
  gkr::Tuning tuning;
};

/// The layer is timed as in Expander's table, with no commitment, unless its field is m31 or gf2.
gkr::FieldId chosen_field(const GkrBenchArguments& arguments) {
  const std::string& name = arguments.field;
  if (name == "m31" || (name.empty() && arguments.commitment)) return gkr::FieldId::m31;
  if (name == "gf2") return gkr::FieldId::gf2;
  if (name == "bn254") return arguments.commitment ? gkr::FieldId::bn254 : gkr::FieldId::table_bn254;
  if (arguments.commitment)
    throw bad_input("--field " + name + " has no commitment", "choose m31, bn254 or gf2");
  return name == "m31-weak" ? gkr::FieldId::table_m31 : gkr::FieldId::table_cubic;
}

struct GkrProblem {
  std::shared_ptr<const gkr::Circuit> circuit;
  std::string name;
  std::optional<unsigned> instances;
};

GkrProblem make_gkr_problem(const GkrBenchArguments& arguments) {
  const auto shared = [](gkr::Circuit circuit) {
    return std::make_shared<const gkr::Circuit>(std::move(circuit));
  };
  if (arguments.circuit.empty() != arguments.witness.empty())
    throw bad_input("give both --circuit and --witness");
  if (!arguments.circuit.empty()) {
    const InputFile file(arguments.circuit);
    return {shared(gkr::read_expander_circuit(file.bytes(), file.path(), allowed_memory_bytes())),
            file.path(), arguments.instances};
  }
  const gkr::FieldId field = chosen_field(arguments);
  if (arguments.commitment) {
    const unsigned log_inputs = std::min(arguments.log_size, 11U);
    return {shared(gkr::make_idle_circuit(field, log_inputs)), "commitment",
            1U << (arguments.log_size - log_inputs)};
  }
  if (field == gkr::FieldId::gf2 && arguments.log_size + gkr::min_log_binary_instances > gkr::max_log_width)
    throw bad_input("over GF(2), --log-size is at most 23");
  const auto seed = arguments.wiring == "random" ? std::optional(arguments.seed) : std::nullopt;
  return {shared(gkr::make_benchmark_layer(field, arguments.log_size, seed)), arguments.wiring + " layer",
          arguments.instances.value_or(1)};
}

/// Random inputs, or the witness's instances over and over.
gkr::Instances make_gkr_inputs(const GkrBenchArguments& arguments, const gkr::Circuit& circuit,
                               std::uint32_t count, std::span<std::byte> room) {
  if (arguments.witness.empty()) {
    gkr::fill_with_elements(circuit.field, room, arguments.seed);
    return {room, count, circuit.inputs};
  }
  const InputFile file(arguments.witness);
  const gkr::Instances given = gkr::read_expander_witness(file.bytes(), file.path(), circuit);
  const std::size_t each = gkr::instance_bytes(circuit, given.private_values);
  for (std::size_t n = 0; n < count; ++n)
    std::ranges::copy(given.slice(n % given.count, 1).bytes, &room[n * each]);
  return {room.first(count * each), count, given.private_values};
}

using PhaseSamples = std::map<std::string, std::vector<double>>;

struct Runs {
  std::vector<double> whole_ms;
  PhaseSamples phase_ms, cpu_phase_ms;
  std::span<const std::byte> part;
};

std::vector<PhaseTime> warm_medians(const PhaseSamples& samples) {
  std::vector<PhaseTime> phases;
  phases.reserve(samples.size());
  for (const auto& [name, times] : samples) phases.push_back({name, warm_median(times)});
  return phases;
}

struct VerifierTimes {
  double ms;
  double cpu_ms;
};

Runs prove_repeatedly(gkr::PartProver& prover, const gkr::Instances& instances, std::span<std::byte> part,
                      std::size_t messages_start, unsigned count) {
  Runs runs;
  Bytes first;
  while (runs.whole_ms.size() < count) {
    const Stopwatch watch;
    const gkr::PartOutcome outcome = prover.prove(instances, part);
    runs.whole_ms.push_back(watch.elapsed_ms());
    for (const PhaseTime& phase : outcome.phases) runs.phase_ms[phase.name].push_back(phase.ms);
    for (const PhaseTime& phase : outcome.cpu_phases) runs.cpu_phase_ms[phase.name].push_back(phase.ms);
    if (outcome.unsatisfied) throw Error(ErrorKind::rejected, "the witness does not satisfy the circuit");
    runs.part = part.first(outcome.bytes);
    const auto messages = runs.part.subspan(messages_start);
    if (first.empty()) first.assign(messages.begin(), messages.end());
    if (!std::ranges::equal(first, messages))
      throw Error(ErrorKind::rejected, "two runs gave different proofs");
  }
  return runs;
}

/// From the public inputs alone, if the proof has a commitment. A large layer takes seconds to verify, and is
/// verified once.
VerifierTimes time_verifier(const gkr::Circuit& circuit, gkr::Instances instances,
                            std::span<const std::byte> part, unsigned repeats) {
  const Bytes publics = gkr::public_values(circuit, instances);
  if (gkr::has_commitment(circuit.field)) instances = {publics, instances.count, 0, true};
  std::vector<double> times;
  std::vector<double> cpu_times;
  while (times.empty() || (times.size() < repeats && times.front() < 200)) {
    const Stopwatch watch;
    const std::clock_t start = std::clock();
    if (const auto fault = gkr::find_fault(circuit, instances, part)) {
      throw Error(ErrorKind::rejected, "the proof is not valid: " + *fault);
    }
    times.push_back(watch.elapsed_ms());
    cpu_times.push_back(static_cast<double>(std::clock() - start) * 1000 / CLOCKS_PER_SEC);
  }
  return {median(times), median(cpu_times)};
}

void bench_gkr(const GkrBenchArguments& arguments) {
  const DeviceChoice device = DeviceChoice::parse(arguments.device).settled(true);
  const auto engine = open_engine(device);
  Progress progress;
  progress.stage("building the circuit");
  const auto [circuit, name, asked] = make_gkr_problem(arguments);
  const std::uint32_t count =
      choose_part_instances(*circuit, gkr::max_part_instances(*circuit), device, {.part_instances = asked});
  progress.stage("loading it on " + engine->name());
  auto prover = load_on(device, {}, {circuit, count, arguments.tuning});
  if (count < asked.value_or(0) || prover->max_instances() < count)
    throw bad_input(fmt::format("one part of this circuit can have {} here",
                                format_count(std::min(count, prover->max_instances()), "instance")));

  progress.stage("making the inputs");
  const std::size_t input_bytes = count * gkr::instance_bytes(*circuit, circuit->inputs);
  const gkr::PartSize size = gkr::part_size(*circuit, count);
  const auto input_memory = engine->witness_allocator()(input_bytes);
  const auto part_memory = engine->witness_allocator()(size.max_bytes());
  const gkr::Instances instances =
      make_gkr_inputs(arguments, *circuit, count, {input_memory.get(), input_bytes});
  progress.stage("proving");
  const Runs runs = prove_repeatedly(*prover, instances, {part_memory.get(), size.max_bytes()},
                                     size.messages_start(), arguments.repeats + 1);
  prover.reset();
  progress.stage("verifying");
  const VerifierTimes verifier = time_verifier(*circuit, instances, runs.part, arguments.repeats);
  progress.finish();

  const double whole_ms = warm_median(runs.whole_ms);
  Report report;
  report.add("device", engine->name());
  report.add("field", std::string(gkr::field_name(circuit->field)));
  report.add("circuit", name);
  report.add("gates", circuit->gate_count());
  report.add("instances", std::uint64_t{count});
  report.add("sumcheck_ms", warm_median(runs.phase_ms.at("sumcheck")));
  report.add("whole_ms", whole_ms);
  report.add("instances_a_second", count / whole_ms * 1000);
  report.add("security_bits", gkr::security_bits(*circuit, count));
  report.add("proof_bytes", std::uint64_t{runs.part.size()});
  report.add("verify_ms", verifier.ms);
  report.add("verify_cpu_ms", verifier.cpu_ms);
  report.add("phases_ms", warm_medians(runs.phase_ms));
  if (!runs.cpu_phase_ms.empty()) {
    report.add("cpu_phases_ms", warm_medians(runs.cpu_phase_ms));
    report.add("evaluate_over_verify", warm_median(runs.cpu_phase_ms.at("evaluate")) / verifier.cpu_ms);
  }
  report.print(arguments.json);
}

const Registration register_gkr(65, [](Command root) {
  auto [command, arguments] =
      root.group("bench").add("gkr", "A GKR proof of Expander's benchmark layer, or of a circuit", bench_gkr);
  add_device(command, arguments.device);
  command
      .option("--field", arguments.field,
              "The layer's field, cubic by default. Only m31 and gf2 commit to its inputs")
      .choices({"m31", "gf2", "m31-weak", "cubic", "bn254"});
  command.option("--log-size", arguments.log_size, "The layer's width, as a power of two").range(2, 29);
  command.option("--wiring", arguments.wiring, "Which inputs each output reads")
      .choices({"identity", "random"});
  command
      .flag("--commitment", arguments.commitment,
            "In place of the layer, commit to that many values and open them")
      .excludes("--wiring");
  command.option("--circuit", arguments.circuit, "In place of the layer, a circuit in Expander's format")
      .value_name("FILE")
      .excludes("--field")
      .excludes("--log-size")
      .excludes("--wiring")
      .excludes("--commitment");
  command
      .option("--witness", arguments.witness, "That circuit's instances, which are repeated to fill the part")
      .value_name("FILE");
  command
      .option("--instances", arguments.instances,
              "How many to prove together; for a circuit, those that fit 4 GiB")
      .range(1, 1 << 20)
      .excludes("--commitment");
  command.option("--repeats", arguments.repeats, "Timed runs, after one to warm up").range(1, 100'000);
  command.option("--seed", arguments.seed, "Seeds the inputs and the wiring");
  command.flag("--json", arguments.json, "Print one JSON object");
  const char* const heading = "Overrides of a card's plan";
  command
      .option("--log-block-work", arguments.tuning.log_block_work, "The size from which one block takes over")
      .range(5, 20)
      .heading(heading);
  command.option("--log-round-blocks", arguments.tuning.log_round_blocks, "The most blocks in a round")
      .range(0, 12)
      .heading(heading);
});

}  // namespace
}  // namespace proofmill::cli
