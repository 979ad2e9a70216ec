#include "proofs/gkr/proof/partition.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "proofs/gkr/part.hpp"
#include "proofs/gkr/proof/proof_file.hpp"
#include "proofs/gkr/steps/wiring.hpp"
#include "proofs/gkr/steps/workspace.hpp"

namespace proofmill::gkr {
namespace {

class PartitionProver final : public Prover {
 public:
  PartitionProver(std::unique_ptr<PartProver> prover, std::shared_ptr<const Circuit> circuit,
                  std::uint32_t part_instances)
      : prover_(std::move(prover)), circuit_(std::move(circuit)), part_instances_(part_instances) {}

  Proved prove(const Witness& witness) override {
    const std::span<const std::byte> partition = std::get<RawWitness>(witness).bytes();
    const auto header = read_struct<PartitionHeader>(partition);
    const Instances instances = read_partition(*circuit_, partition);
    // An `environment` error fails only this attempt, so a larger node can take the partition.
    if (const std::uint64_t bytes = max_file_bytes(*circuit_, instances.count, part_instances_);
        bytes > header.max_proof_bytes) {
      throw environment_error(fmt::format("this device proves {} at once, so the partition's proof would "
                                          "take up to {}, and its share of the job's output is {}",
                                          format_count(part_instances_, "instance"), format_bytes(bytes),
                                          format_bytes(header.max_proof_bytes)),
                              "give the node more memory, or submit fewer instances");
    }
    return prove_instances(*prover_, *circuit_, instances, part_instances_, header.first_instance);
  }

 private:
  std::unique_ptr<PartProver> prover_;
  std::shared_ptr<const Circuit> circuit_;
  std::uint32_t part_instances_;
};

}  // namespace

CircuitNeeds CircuitNeeds::of(const Circuit& circuit) {
  // A builder lists one layer's gates in a vector that grows, before it sorts them.
  constexpr std::uint64_t listed_gate_bytes = 40;
  std::uint64_t most_gates = 0;
  for (const Layer& layer : circuit.layers) most_gates = std::max(most_gates, layer.gate_count());
  return {circuit.bytes(), Wiring::bytes_for(circuit), most_gates * listed_gate_bytes,
          WorkspacePlan(circuit, 1, circuit.inputs).total_bytes(),
          WorkspacePlan(circuit, max_part_instances(circuit), circuit.inputs).total_bytes()};
}

Instances instances_of(const Circuit& circuit, const PartitionHeader& header,
                       std::span<const std::byte> values) {
  const Instances instances{values, header.instances, static_cast<std::uint32_t>(header.private_values)};
  if (header.private_values > circuit.inputs || instances.count == 0 ||
      instances.count > instances.bytes.size() ||
      instances.bytes.size() != instances.count * instance_bytes(circuit, instances.private_values)) {
    throw bad_input("a partition's size does not fit its circuit");
  }
  return instances;
}

Instances read_partition(const Circuit& circuit, std::span<const std::byte> partition) {
  const auto header = read_struct<PartitionHeader>(partition);
  return instances_of(circuit, header, partition.subspan(sizeof(header)));
}

std::unique_ptr<Prover> make_partition_prover(std::unique_ptr<PartProver> prover,
                                              std::shared_ptr<const Circuit> circuit,
                                              std::uint32_t part_instances) {
  return std::make_unique<PartitionProver>(std::move(prover), std::move(circuit), part_instances);
}

}  // namespace proofmill::gkr
