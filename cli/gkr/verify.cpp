#include <fmt/core.h>

#include <cstring>

#include "base/file_copy.hpp"
#include "base/output_file.hpp"
#include "cli/gkr/proving.hpp"
#include "math/field/decimal.hpp"
#include "proofs/gkr/expander/files.hpp"
#include "proofs/gkr/proof/proof_file.hpp"
#include "proofs/gkr/proof/public_file.hpp"
#include "proofs/gkr/proof/version_1.hpp"
#include "proofs/gkr/soundness.hpp"
#include "worker/host/host_memory.hpp"

namespace proofmill::cli {
namespace {

struct VerifyArguments {
  std::string circuit, inputs, proof;
  std::optional<std::string> outputs;
};

/// In decimal, with commas between the coordinates of an element of M31's extension.
std::string value_text(std::span<const std::byte> value, std::size_t coordinate_bytes) {
  std::string text;
  for (std::size_t at = 0; at < value.size(); at += coordinate_bytes) {
    U256 coordinate{};
    std::memcpy(coordinate.limb, &value[at], coordinate_bytes);
    text += (at == 0 ? "" : ",") + to_decimal(coordinate);
  }
  return text;
}

void write_outputs(OutputFile& file, const gkr::Circuit& circuit, const gkr::PartView& part) {
  constexpr std::size_t piece_bytes = 1 << 20;
  std::span<const std::byte> rest = part.outputs;
  const std::size_t value_bytes =
      rest.size() / part.instances / std::max(circuit.outputs - circuit.zero_outputs, 1U);
  std::string text;
  for (std::uint64_t i = 0; i < part.instances * circuit.outputs; ++i) {
    if (i % circuit.outputs < circuit.zero_outputs) {
      text += '0';
    } else {
      text += value_text(rest.first(value_bytes), circuit.field == gkr::FieldId::m31 ? 4 : value_bytes);
      rest = rest.subspan(value_bytes);
    }
    text += (i + 1) % circuit.outputs == 0 ? '\n' : ' ';
    if (text.size() < piece_bytes) continue;
    file.write(text);
    text.clear();
  }
  file.write(text);
}

void verify_layered(const VerifyArguments& arguments) {
  const auto circuit_file = copy_of_file(arguments.circuit, allowed_memory_bytes());
  const auto inputs_file = copy_of_file(arguments.inputs, allowed_memory_bytes());
  const auto proof_file = copy_of_file(arguments.proof, allowed_memory_bytes());
  std::optional<OutputFile> outputs;
  if (arguments.outputs) {
    require_distinct_files({arguments.circuit, arguments.inputs, arguments.proof}, {*arguments.outputs});
    outputs.emplace(*arguments.outputs);
  }

  Progress progress;
  progress.stage("reading the circuit");
  const gkr::Circuit circuit =
      gkr::read_expander_circuit(circuit_file, arguments.circuit, allowed_memory_bytes());
  const auto read_inputs =
      gkr::is_public_file(inputs_file) ? gkr::read_public_file : gkr::read_expander_witness;
  const gkr::Instances instances = read_inputs(inputs_file, arguments.inputs, circuit);
  const bool recomputes = gkr::is_version_1(proof_file);
  if (recomputes && instances.is_public_only) {
    throw Error(ErrorKind::rejected,
                arguments.proof + " is from release 0.1.0, and shows nothing without the whole witness",
                "give the witness in place of the public inputs, or prove it again");
  }
  if (!recomputes) gkr::require_sound(circuit, arguments.circuit);
  progress.stage("verifying");
  const auto find_fault = recomputes ? gkr::find_version_1_fault : gkr::find_proof_fault;
  if (const auto fault = find_fault(circuit, instances, proof_file)) {
    throw Error(ErrorKind::rejected, fmt::format("{} is not a valid proof: {}", arguments.proof, *fault));
  }
  progress.finish();
  if (outputs) {
    for (const gkr::PartView& part : gkr::read_parts(circuit, instances.count, proof_file)) {
      write_outputs(*outputs, circuit, part);
    }
    outputs->commit();
  }
  fmt::print("{}\n",
             recomputes ? "the outputs are valid: they were recomputed, since the proof is from release 0.1.0"
                        : "the proof is valid");
}

const Registration register_verify(17, [](Command root) {
  auto [command, arguments] =
      gkr_commands(root).add("verify", "Check a layered circuit's proof", verify_layered);
  command.positional("CIRCUIT", arguments.circuit, "The circuit");
  command.positional("PUBLIC|WITNESS", arguments.inputs,
                     "The public inputs, or the whole witness to hold the proof to its private inputs too");
  command.positional("PROOF", arguments.proof, "The proof");
  command
      .option("--outputs", arguments.outputs, "Where to write the proved outputs, a line for each instance")
      .value_name("FILE");
});

}  // namespace
}  // namespace proofmill::cli
