#include "cli/gkr/proving.hpp"

#include <fmt/core.h>

#include <bit>

#include "base/log.hpp"
#include "base/parallel.hpp"
#include "cli/device_options.hpp"
#include "proofs/gkr/cpu/prover.hpp"
#include "proofs/gkr/part.hpp"
#include "proofs/gkr/proof/proof_file.hpp"
#include "proofs/gkr/steps/wiring.hpp"
#include "proofs/gkr/steps/workspace.hpp"
#include "worker/host/host_memory.hpp"

namespace proofmill::cli {
namespace {

Bytes prove_on(DeviceChoice device, const std::shared_ptr<const gkr::Circuit>& circuit,
               const gkr::Instances& instances, const GkrOptions& options, Progress& progress) {
  const std::string name =
      device.kind == DeviceChoice::Kind::cpu ? "cpu" : fmt::format("cuda:{}", device.card);
  progress.stage("loading the circuit on " + name);
  const std::uint32_t part_instances = choose_part_instances(*circuit, instances.count, device, options);
  const auto prover = load_on(device, options.tuning, {circuit, part_instances});
  progress.stage(fmt::format("proving {} on {}", format_count(instances.count, "instance"), name));
  Proved proved = gkr::prove_instances(*prover, *circuit, instances, part_instances);
  for (const PhaseTime& phase : proved.phases)
    log_at(LogLevel::info, {}, "{}: {:.2f} ms", phase.name, phase.ms);

  progress.stage("verifying");
  if (const auto fault = gkr::find_proof_fault(*circuit, instances, proved.proof)) {
    throw environment_error(fmt::format("{} made a proof that is not valid: {}", name, *fault),
                            "the device may be faulty");
  }
  return std::move(proved.proof);
}

}  // namespace

void add_gkr_options(Command command, GkrOptions& options) {
  add_device(command, options.device);
  command
      .parsed(
          "--gpu-memory",
          [&options](const std::string& text) { options.tuning.memory_bytes = parse_bytes(text); },
          "The most of the card to use, such as 16GiB")
      .value_name("SIZE");
  command
      .option("--part-instances", options.part_instances,
              "The most instances to prove together; by default, those that fit 4 GiB")
      .range(1, 1 << 20)
      .value_name("N");
}

Command gkr_commands(Command root) { return root.group("gkr", "Prove and verify layered circuits"); }

// For each gate and instance, a thread spends about this long on BN254, and on the other fields.
bool repays_starting_cuda(const gkr::Circuit& circuit, std::uint64_t instances, unsigned threads) {
  constexpr double cuda_start_ns = 400e6;
  const double gate_ns = circuit.field == gkr::FieldId::bn254 ? 100 : 2;
  return gate_ns * static_cast<double>(circuit.gate_count()) * static_cast<double>(instances) / threads >
         cuda_start_ns;
}

std::uint32_t choose_part_instances(const gkr::Circuit& circuit, std::uint64_t instances, DeviceChoice device,
                                    const GkrOptions& options) {
  const bool on_cpu = device.kind == DeviceChoice::Kind::cpu;
  // A card's prover lowers the count itself if the card lacks the memory.
  const std::uint64_t memory = on_cpu ? allowed_memory_bytes() : ~std::uint64_t{0};
  const std::uint32_t asked =
      options.part_instances.value_or(gkr::instances_that_fit(circuit, gkr::workspace_allowance(memory)));
  const auto count = static_cast<std::uint32_t>(
      std::min<std::uint64_t>({asked, std::bit_ceil(instances), gkr::max_part_instances(circuit)}));
  const std::uint64_t needed = circuit.bytes() + gkr::Wiring::bytes_for(circuit) +
                               gkr::WorkspacePlan(circuit, count, circuit.inputs).total_bytes();
  if (needed > memory) {
    throw TooLarge(fmt::format("proving {} of the circuit needs {} of memory, and there is {}",
                               format_count(count, "instance"), format_bytes(needed), format_bytes(memory)),
                   count > 1 ? "lower --part-instances" : "use a host with more memory");
  }
  return count;
}

std::unique_ptr<gkr::PartProver> load_on(DeviceChoice device, const gpu::Tuning& tuning,
                                         const gpu::GkrLoad& load) {
  return device.kind == DeviceChoice::Kind::cpu ? gkr::make_cpu_prover(load.circuit, load.tuning)
                                                : gpu::make_gkr_prover(device.card, tuning, load);
}

Bytes prove_and_verify(const std::shared_ptr<const gkr::Circuit>& circuit, const gkr::Instances& instances,
                       const GkrOptions& options, Progress& progress) {
  const DeviceChoice requested = DeviceChoice::parse(options.device);
  const DeviceChoice device =
      requested.settled(repays_starting_cuda(*circuit, instances.count, thread_count()));
  try {
    return prove_on(device, circuit, instances, options, progress);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::environment || device.kind == DeviceChoice::Kind::cpu ||
        device == requested) {
      throw;
    }
    log_at(LogLevel::warning, {}, "taking the CPU, since the card failed: {}", error.what());
  }
  return prove_on({DeviceChoice::Kind::cpu}, circuit, instances, options, progress);
}

}  // namespace proofmill::cli
