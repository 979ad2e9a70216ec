// Every command's spelling. CLI11 is slow to compile, so no other file includes it.

#include "cli/command_line.hpp"

#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/bench/bench.hpp"
#include "cli/commands.hpp"
#include "gpu/cards.hpp"

namespace proofmill::cli {
namespace {

/// Adds a command that runs `run` on arguments that live as long as the parser.
template <class Arguments>
std::pair<CLI::App*, Arguments*> add_command(CLI::App& parent, const char* name, const char* description,
                                             void (*run)(const Arguments&)) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = parent.add_subcommand(name, description);
  command->callback([arguments, run] { run(*arguments); });
  return {command, arguments.get()};
}

void add_file(CLI::App* command, const char* name, std::string& path, const char* description) {
  command->add_option(name, path, description)->required()->type_name("");
}

void add_device(CLI::App* command, std::string& device) {
  command->add_option("--device", device, "auto, cpu, cuda or cuda:N")->capture_default_str();
}

void add_gpu_memory(CLI::App* command, gpu::Tuning& tuning) {
  command
      ->add_option_function<std::string>(
          "--gpu-memory", [&tuning](const std::string& text) { tuning.memory_bytes = parse_bytes(text); },
          "The most of the card to use, such as 16GiB; a key that does not fit is streamed")
      ->type_name("SIZE");
}

void add_prove(CLI::App& app) {
  const auto [command, arguments] = add_command(app, "prove", "Make a Groth16 proof, and verify it", prove);
  add_file(command, "KEY.zkey", arguments->key, "The proving key");
  add_file(command, "WITNESS.wtns", arguments->witness, "The witness");
  add_file(command, "PROOF.json", arguments->proof, "Where to write the proof");
  add_file(command, "PUBLIC.json", arguments->signals, "Where to write the public signals");
  add_device(command, arguments->device);
  add_gpu_memory(command, arguments->tuning);
}

void add_verify(CLI::App& app) {
  const auto [command, arguments] = add_command(app, "verify", "Check a Groth16 proof", verify);
  add_file(command, "VERIFICATION_KEY.json", arguments->key, "The verification key");
  add_file(command, "PUBLIC.json", arguments->signals, "The public signals");
  add_file(command, "PROOF.json", arguments->proof, "The proof");
}

void add_key(CLI::App& app) {
  CLI::App& key = *app.add_subcommand("key", "Export or make keys");
  const auto [exporter, exported] = add_command(key, "export", "Write a key's verification key", key_export);
  add_file(exporter, "KEY.zkey", exported->key, "The proving key");
  add_file(exporter, "VERIFICATION_KEY.json", exported->verifying_key, "Where to write the verification key");
  const auto [setup, made] =
      add_command(key, "dev-setup", "Make a key with no ceremony, for tests only", key_dev_setup);
  add_file(setup, "CIRCUIT.r1cs", made->circuit, "The circuit");
  add_file(setup, "KEY.zkey", made->key, "Where to write the key");
}

void add_bench_options(CLI::App* command, BenchArguments& arguments) {
  add_device(command, arguments.device);
  command->add_option("--curve", arguments.curve, "The curve; bn254 by default")
      ->check(CLI::IsMember({"bn254", "bls12-381"}));
  command->add_option("--log-size", arguments.log_size, "The size, as a power of two")
      ->check(CLI::Range(2, 28))
      ->capture_default_str();
  command->add_option("--repeats", arguments.repeats, "Timed runs, after one to warm up")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  command->add_option("--seed", arguments.seed, "Seeds the inputs")->capture_default_str();
  command->add_flag("--json", arguments.json, "Print one JSON object");
}

void add_msm_options(CLI::App* command, BenchArguments& arguments) {
  const char* const group = "Overrides of a card's plan";
  command->add_flag("--no-tables", arguments.no_tables, "Keep no multiples of the points")->group(group);
  command->add_option("--windows", arguments.tuning.windows, "Windows in an MSM")
      ->check(CLI::Range(11, 63))
      ->group(group);
  command->add_option("--affine-rounds", arguments.tuning.affine_rounds, "Rounds of affine additions")
      ->check(CLI::Range(0, 8))
      ->group(group);
}

void add_bench(CLI::App& app) {
  CLI::App& bench = *app.add_subcommand("bench", "Time proofs and their kernels on generated inputs");

  const auto [proofs, circuit] = add_command(bench, "groth16", "Whole proofs, each verified", bench_groth16);
  proofs->add_option("--shape", circuit->shape, "The kind of circuit")
      ->check(CLI::IsMember({"dense", "porep"}))
      ->capture_default_str();
  add_bench_options(proofs, *circuit);
  proofs->add_option("--constraints", circuit->constraints, "An exact size")
      ->check(CLI::Range(1, 1 << 28))
      ->excludes("--log-size");
  proofs->add_option("--batch", circuit->batch, "Proofs in the steady run; twice the repeats by default")
      ->check(CLI::Range(1, 1'000'000));
  add_gpu_memory(proofs, circuit->tuning);
  add_msm_options(proofs, *circuit);

  const auto [msm, terms] = add_command(bench, "msm", "One multi-scalar multiplication", bench_msm);
  msm->add_option("--group", terms->group, "The group")
      ->check(CLI::IsMember({"g1", "g2"}))
      ->capture_default_str();
  msm->add_option("--scalars", terms->scalars, "Their distribution")
      ->check(CLI::IsMember({"uniform", "equal", "small"}))
      ->capture_default_str();
  add_bench_options(msm, *terms);
  add_msm_options(msm, *terms);

  const auto [ntt, size] = add_command(bench, "ntt", "One transform in each direction", bench_ntt);
  add_bench_options(ntt, *size);
}

/// The innermost command that was named, and the words that name it.
std::pair<const CLI::App*, std::string> named_command(const CLI::App& app) {
  const CLI::App* command = &app;
  std::string words = app.get_name();
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    words += " " + command->get_name();
  }
  return {command, words};
}

}  // namespace

void run_command_line(int count, const char* const* arguments) {
  CLI::App app("Proofmill makes zero-knowledge proofs on GPUs and CPUs.", "proofmill");
  app.fallthrough();
  app.require_subcommand(0, 1);
  app.set_version_flag("--version",
                       [] { return "proofmill " PROOFMILL_VERSION " (" + gpu::build_description() + ")"; });
  app.add_flag_callback(
      "-v,--verbose", [] { spdlog::set_level(spdlog::level::info); }, "Log each stage and its time");
  add_prove(app);
  add_verify(app);
  add_key(app);
  add_bench(app);

  std::string problem;
  try {
    app.parse(count, arguments);
    std::string choices;
    for (const CLI::App* choice : named_command(app).first->get_subcommands({})) {
      choices += (choices.empty() ? "" : ", ") + choice->get_name();
    }
    if (choices.empty()) return;
    problem = "name a command: " + choices;
  } catch (const CLI::Success& success) {
    app.exit(success);
    return;
  } catch (const CLI::ParseError& error) {
    problem = error.what();
  }
  throw bad_input(problem, "see `" + named_command(app).second + " --help`");
}

}  // namespace proofmill::cli
