// The card's kernels for hash proofs, run on the CPU with the portable product.

#include <catch2/catch.hpp>

#include "gpu/hash/buffers.hpp"
#include "gpu/hash/device.hpp"
#include "proofs/hash/cpu/device.hpp"
#include "tests/gpu/hash/random_batch.hpp"
#include "tests/support/emulated_queue.hpp"

// The emulation's macros must come after every library's header, and before the kernels.
#include "tests/support/emulated_cuda.hpp"

// The kernels.
#include "gpu/hash/device.cuh"

namespace proofmill::test {
namespace {

static_assert(commitment::card::block_threads == EmulatedCard::threads);

void require_emulation_matches_cpu(hash::Circuit circuit, std::uint32_t count, unsigned multiprocessors) {
  CAPTURE(circuit, count);
  const RandomBatch batch(circuit, count);
  EmulatedProofQueue queue(hash::card::buffer_needs(circuit, batch.parameters().instance_variables),
                           multiprocessors);
  hash::card::DeviceOnCard device(queue);
  CHECK(first_difference(batch.prove(device), batch.prove(*hash::make_cpu_device())) == -1);
  REQUIRE_FALSE(queue.was_overrun());
}

}  // namespace

TEST_CASE("the card's kernels give the CPU's hash proof of a batch that is partly empty",
          "[hash][emulation]") {
  require_emulation_matches_cpu(GENERATE(from_range(hash_circuits)), 27, 1);
}

TEST_CASE("the card's kernels give the CPU's hash proof of one instance", "[hash][emulation]") {
  require_emulation_matches_cpu(hash::Circuit::sha256_block, 1, 132);
  require_emulation_matches_cpu(hash::Circuit::keccak_node, 2, 132);
}

// 2^12 columns are the fewest that take two passes of the transform, and a second level.
TEST_CASE("the card's kernels give the CPU's hash proof over two levels", "[hash][emulation]") {
  require_emulation_matches_cpu(hash::Circuit::keccak_block, 300, 1);
}

}  // namespace proofmill::test
