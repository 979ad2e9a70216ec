#include "cli/local_groth16.hpp"

#include "proofs/groth16/verifier.hpp"
#include "systems/groth16/shards.hpp"
#include "systems/groth16/worker/key_in_memory.hpp"

namespace proofmill::cli {

LocalCircuit local_circuit(std::shared_ptr<const groth16::AnyKey> key, KeyUse use) {
  auto verifier = groth16::make_verifier(groth16::verifying_key(*key));
  return {groth16::hand_over_key(std::move(key), use), std::move(verifier)};
}

LocalCircuit local_sharded_circuit(std::shared_ptr<const groth16::AnyKey> key, KeyUse use) {
  auto verifier = groth16::make_verifier(groth16::verifying_key(*key));
  const auto source = groth16::lend_key(std::move(key), use);
  const auto slice = [source](const ShardTask& task) { return source->slice(task); };
  return {source, std::move(verifier),
          LocalCircuit::Shards{groth16::shard_model(source->shape(), source->facts().key_bytes), slice}};
}

}  // namespace proofmill::cli
