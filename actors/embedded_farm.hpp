#pragma once

#include <memory>
#include <vector>

#include "coordinator/job_book.hpp"
#include "proofs/circuit_source.hpp"
#include "proofs/verifier.hpp"
#include "worker/node_setup.hpp"

namespace proofmill {

/// A coordinator, a node and an engine as actors in this process, behind calls that wait. Any number of
/// threads may call at once.
class EmbeddedFarm {
 public:
  explicit EmbeddedFarm(NodeSetup setup);
  EmbeddedFarm(const EmbeddedFarm&) = delete;
  EmbeddedFarm& operator=(const EmbeddedFarm&) = delete;
  ~EmbeddedFarm();

  /// Returns once the key is on the engine, or throws.
  CircuitId add_circuit(std::shared_ptr<const groth16::AnyKey> key, KeyUse use);
  CircuitId add_circuit(std::shared_ptr<const CircuitSource> source,
                        std::shared_ptr<const Verifier> verifier);

  /// For each input in order, a verified proof or the cause of its failure.
  std::vector<Outcome> run(Job job);

 private:
  struct Actors;
  std::unique_ptr<Actors> actors_;
};

}  // namespace proofmill
