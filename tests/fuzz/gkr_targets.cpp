#include <algorithm>

#include "proofs/gkr/cpu/prover.hpp"
#include "proofs/gkr/expander/files.hpp"
#include "proofs/gkr/proof/partition.hpp"
#include "proofs/gkr/proof/proof_file.hpp"
#include "proofs/gkr/proof/public_file.hpp"
#include "proofs/gkr/proof/version_1.hpp"
#include "proofs/gkr/soundness.hpp"
#include "tests/fuzz/target.hpp"

namespace proofmill::fuzz {
namespace {

using SharedCircuit = std::shared_ptr<const gkr::Circuit>;

SharedCircuit circuit_in(Input input) {
  constexpr std::uint64_t memory_bytes = 1 << 18;
  return std::make_shared<const gkr::Circuit>(gkr::read_expander_circuit(input, "the circuit", memory_bytes));
}

Bytes prove(const SharedCircuit& circuit, const gkr::Instances& instances) {
  return gkr::prove_instances(*gkr::make_cpu_prover(circuit), *circuit, instances, 2).proof;
}

void read_circuit(Input input) {
  const SharedCircuit circuit = circuit_in(input);
  gkr::require_sound(*circuit, "the circuit");
  constexpr std::size_t count = 3;
  Bytes values(count * gkr::instance_bytes(*circuit, circuit->inputs));
  for (std::size_t i = 0; i < values.size(); i += gkr::element_bytes(circuit->field))
    values[i] = static_cast<std::byte>(circuit->field == gkr::FieldId::gf2 ? i % 3 % 2 : i / 4 + 2);
  const gkr::Instances instances{values, count, circuit->inputs};
  Bytes proof;
  if (accepts([&] { proof = prove(circuit, instances); }))
    require(!gkr::find_proof_fault(*circuit, instances, proof), "an honest proof is valid");
}

/// A circuit with its inputs and their proof, in two parts.
struct Sample {
  explicit Sample(const std::string& stem)
      : circuit(circuit_in(load(stem + ".circuit"))),
        witness(load(stem + ".witness")),
        instances(gkr::read_expander_witness(witness, stem, *circuit)),
        proof(prove(circuit, instances)) {}

  [[nodiscard]] Bytes public_file() const { return gkr::make_public_file(*circuit, instances); }

  SharedCircuit circuit;
  Bytes witness;
  gkr::Instances instances;
  Bytes proof;
};

const std::array<Sample, 2>& samples() {
  static const std::array<Sample, 2> both{Sample(context("m31")), Sample(context("bn254"))};
  return both;
}

void on_either_field(const std::function<void(const Sample&)>& read) {
  if (!accepts([&] { read(samples()[0]); })) read(samples()[1]);
}

void read_witness(Input input) {
  on_either_field([&](const Sample& sample) {
    const gkr::Instances instances = gkr::read_expander_witness(input, "the witness", *sample.circuit);
    require(!gkr::find_proof_fault(*sample.circuit, instances, prove(sample.circuit, instances)),
            "an honest proof is valid");
  });
}

void judge(bool is_valid, Input claimed, Input honest) {
  require(is_valid == std::ranges::equal(claimed, honest), "the honest proof is valid, and no other");
  refuse_unless(is_valid);
}

void read_proof(Input input) {
  on_either_field([&](const Sample& sample) {
    judge(!gkr::find_proof_fault(*sample.circuit, sample.instances, input), input, sample.proof);
  });
}

void read_public(Input input) {
  on_either_field([&](const Sample& sample) {
    const gkr::Instances instances = gkr::read_public_file(input, "the public file", *sample.circuit);
    judge(!gkr::find_proof_fault(*sample.circuit, instances, sample.proof), input, sample.public_file());
  });
}

void read_version_1(Input input) {
  on_either_field([&](const Sample& sample) {
    refuse_unless(!gkr::find_version_1_fault(*sample.circuit, sample.instances, input));
  });
}

void read_partition(Input input) {
  const gkr::Circuit& circuit = *samples()[0].circuit;
  const gkr::Instances instances = gkr::read_partition(circuit, input);
  refuse_unless(!gkr::find_proof_fault(circuit, instances, samples()[0].proof));
}

Seeds partition_seeds() {
  const gkr::Instances& instances = samples()[0].instances;
  Bytes partition;
  append(partition, gkr::PartitionHeader{0, instances.count, instances.private_values});
  for (const std::byte byte : instances.bytes) partition.push_back(byte);
  return {partition};
}

const Targets targets{
    {"expander_circuit", 10'000, read_circuit},
    {"expander_witness", 10'000, read_witness},
    {"gkr_proof", 10'000, read_proof, [] { return Seeds{samples()[0].proof, samples()[1].proof}; }},
    {"gkr_public", 10'000, read_public,
     [] { return Seeds{samples()[0].public_file(), samples()[1].public_file()}; }},
    {"gkr_version_1", 10'000, read_version_1},
    {"gkr_partition", 10'000, read_partition, partition_seeds},
};

}  // namespace
}  // namespace proofmill::fuzz
