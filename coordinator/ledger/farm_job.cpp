#include "coordinator/ledger/farm_job.hpp"

#include "base/random.hpp"

namespace proofmill {

Expectation FarmJob::expect(std::uint32_t partition) const {
  const Input& input = inputs.at(partition);
  return circuit->open->expect(input, input.has_range() ? blobs.at(input.blob) : nullptr);
}

rpc::Assign FarmJob::assignment(Work work) const {
  const Input& input = inputs.at(work.partition.index);
  return {
      {}, std::move(work), circuit->spec, input, input.has_range() ? blobs.at(input.blob)->digest : Digest{}};
}

std::function<std::shared_ptr<const OpenJob>(std::uint32_t)> known_answer_tests() {
  constexpr groth16::Recipe recipe{groth16::Recipe::Kind::dense, CurveId::bn254, 1'000, 1};
  const auto circuit = std::make_shared<FarmCircuit>();
  circuit->spec = {.name = "known-answer test", .recipe = recipe};
  circuit->open = groth16_system()->open(circuit->spec, {});
  return [circuit](std::uint32_t partitions) {
    const auto job = std::make_shared<FarmJob>();
    job->name = circuit->spec.name;
    job->verifier = circuit->open->verifier;
    job->circuit = circuit;
    job->inputs.resize(partitions, {Input::Kind::seed});
    for (Input& input : job->inputs) secure_random(std::as_writable_bytes(std::span(&input.seed, 1)));
    return job;
  };
}

}  // namespace proofmill
