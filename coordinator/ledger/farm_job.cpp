#include "coordinator/ledger/farm_job.hpp"

#include <cstring>

#include "base/random.hpp"
#include "proofs/groth16/verifier.hpp"

namespace proofmill {

Expectation FarmJob::expect(std::uint32_t partition) const {
  const Input& input = inputs.at(partition);
  if (const auto& recipe = circuit->spec.recipe) return {groth16::signals_of(*recipe, input.seed)};
  if (input.kind == Input::Kind::json) return {std::nullopt, input.digest};
  PublicSignals signals(circuit->spec.shape.public_signals);
  const Bytes bytes = blobs.at(input.blob)->read(input.offset, signals.size() * sizeof(U256));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(signals)).begin());
  return {std::move(signals), input.digest};
}

rpc::Assign FarmJob::assignment(Work work) const {
  const Input& input = inputs.at(work.partition.index);
  return {
      {}, std::move(work), circuit->spec, input, input.has_range() ? blobs.at(input.blob)->digest : Digest{}};
}

std::function<std::shared_ptr<const OpenJob>(std::uint32_t)> known_answer_tests() {
  constexpr groth16::Recipe recipe{groth16::Recipe::Kind::dense, CurveId::bn254, 1'000, 1};
  const auto circuit = std::make_shared<FarmCircuit>();
  circuit->spec = {.name = "known-answer test", .shape = groth16::shape_of(recipe), .recipe = recipe};
  circuit->verifier = groth16::make_verifier(groth16::verifying_key(groth16::make_key(recipe)));
  return [circuit](std::uint32_t partitions) {
    const auto job = std::make_shared<FarmJob>();
    job->name = circuit->spec.name;
    job->verifier = circuit->verifier;
    job->circuit = circuit;
    job->inputs.resize(partitions, {Input::Kind::seed});
    for (Input& input : job->inputs) secure_random(std::as_writable_bytes(std::span(&input.seed, 1)));
    return job;
  };
}

}  // namespace proofmill
