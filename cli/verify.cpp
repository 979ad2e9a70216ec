#include <spdlog/spdlog.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "proofs/groth16/circom/json.hpp"
#include "proofs/groth16/verifier.hpp"

namespace proofmill::cli {
namespace {

struct VerifyArguments {
  std::string key, signals, proof;
};

void verify(const VerifyArguments& arguments) {
  const groth16::AnyVerifyingKey key = circom::read_verifying_key(arguments.key);
  const CurveId curve =
      std::visit([]<class Curve>(const groth16::VerifyingKey<Curve>&) { return curve_id<Curve>; }, key);
  const PublicSignals signals = circom::read_signals(arguments.signals);
  const Bytes proof = circom::read_proof(arguments.proof, curve);
  if (const auto fault = groth16::make_verifier(key)->find_fault(signals, proof)) {
    throw Error(ErrorKind::rejected, fmt::format("{} is not a valid proof: {}", arguments.proof, *fault));
  }
  if (std::visit([](const auto& typed) { return typed.gamma == typed.delta; }, key)) {
    spdlog::warn("the ceremony of {} had no contribution, so anyone can forge proofs for it",
                 printable(arguments.key));
  }
  fmt::print("the proof is valid\n");
}

const Registration registration(13, [](Command root) {
  auto [command, arguments] = root.add("verify", "Check a Groth16 proof", verify);
  command.positional("VERIFICATION_KEY.json", arguments.key, "The verification key");
  command.positional("PUBLIC.json", arguments.signals, "The public signals");
  command.positional("PROOF.json", arguments.proof, "The proof");
});

}  // namespace
}  // namespace proofmill::cli
