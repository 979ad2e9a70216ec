#include "base/input_file.hpp"
#include "base/output_file.hpp"
#include "cli/gkr/proving.hpp"
#include "proofs/gkr/expander/files.hpp"
#include "proofs/gkr/proof/public_file.hpp"
#include "proofs/gkr/soundness.hpp"
#include "worker/host/host_memory.hpp"

namespace proofmill::cli {
namespace {

struct ProveArguments : GkrOptions {
  std::string circuit, witness, proof;
  std::optional<std::string> public_inputs;
};

void prove_layered(const ProveArguments& arguments) {
  require_distinct_files({arguments.circuit, arguments.witness}, {arguments.proof});
  if (arguments.public_inputs)
    require_distinct_files({arguments.circuit, arguments.witness},
                           {arguments.proof, *arguments.public_inputs});
  const InputFile circuit_file(arguments.circuit);
  const InputFile witness_file(arguments.witness);
  OutputFile proof_file(arguments.proof);
  std::optional<OutputFile> public_file;
  if (arguments.public_inputs) public_file.emplace(*arguments.public_inputs);

  Progress progress;
  progress.stage("reading the circuit");
  const auto circuit = std::make_shared<const gkr::Circuit>(
      gkr::read_expander_circuit(circuit_file.bytes(), arguments.circuit, allowed_memory_bytes()));
  gkr::require_sound(*circuit, arguments.circuit);
  const gkr::Instances instances =
      gkr::read_expander_witness(witness_file.bytes(), arguments.witness, *circuit);
  proof_file.write(prove_and_verify(circuit, instances, arguments, progress));
  if (public_file) {
    public_file->write(gkr::make_public_file(*circuit, instances));
    proof_file.sync();
    public_file->commit();
  }
  proof_file.commit();
}

const Registration register_prove(16, [](Command root) {
  auto [command, arguments] = gkr_commands(root).add(
      "prove", "Prove every instance in a witness of a layered circuit", prove_layered);
  command.positional("CIRCUIT", arguments.circuit,
                     "A circuit over M31, BN254 or GF(2), in Expander's format");
  command.positional("WITNESS", arguments.witness, "Its inputs, in Expander's format");
  command.positional("PROOF", arguments.proof, "Where to write the proof");
  command
      .option("--public", arguments.public_inputs,
              "Where to write the public inputs alone, which are all that a verifier needs")
      .value_name("PUBLIC");
  add_gkr_options(command, arguments);
});

}  // namespace
}  // namespace proofmill::cli
