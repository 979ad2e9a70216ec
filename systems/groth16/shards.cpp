#include "systems/groth16/shards.hpp"

#include "proofs/groth16/partial_sum.hpp"
#include "proofs/groth16/slice.hpp"
#include "proofs/packed_witness.hpp"

namespace proofmill::groth16 {

ShardModel shard_model(const Shape& shape, std::uint64_t key_bytes) {
  return {
      // The matrices and the transforms take 250 of a PoRep partition's 966 ms on an H100.
      .repeated_part = 0.25,
      // Beside a key, a card holds about five vectors of the domain's size.
      .workspace_bytes = 5 * sizeof(U256) * shape.domain(),
      .max_witness_bytes = PackedWitness::max_bytes(shape.wires),
      .slice_bytes = [key_bytes](Share share) { return slice_bytes(key_bytes, share); },
      .combine =
          [curve = shape.curve](std::span<const std::span<const std::byte>> sums) {
            return add_partial_sums(curve, sums);
          },
      .is_optimised = is_from_sparse_form,
  };
}

}  // namespace proofmill::groth16
