// Estimates of the CPU prover's memory and time.

#include <algorithm>

#include "base/parallel.hpp"
#include "proofs/groth16/cpu_prover.hpp"

namespace proofmill::groth16 {

// The worst case is a witness of full-size values, with all five MSMs running at once.
HostNeeds cpu_host_needs(const Shape& shape, std::uint64_t expanded_bytes) {
  const std::uint64_t rows = shape.h_size();
  const std::uint64_t terms = std::max<std::uint64_t>(rows, shape.wires);
  const std::uint64_t g2_bytes = shape.curve == CurveId::bn254 ? 128 : 192;
  const std::uint64_t kept = expanded_bytes + rows * sizeof(U256);
  const std::uint64_t generator_table = expanded_bytes == 0 ? 0 : 3 * std::min(terms, 1UL << 19) * g2_bytes;
  // H's scalars and their folded copy; three selections as they grow, and four folded copies.
  const std::uint64_t scalars = std::max(96 * rows, 72 * rows + 304UL * shape.wires);
  // A window's digits and entries, its buckets, and the points being gathered.
  const std::uint64_t per_thread =
      8 * std::min(terms, 1UL << 24) + std::min(terms / 4, 1UL << 17) * (g2_bytes + 8) + (1UL << 20);
  return {kept + generator_table, kept + scalars + thread_count() * per_thread};
}

// A thread spends about 5 µs on each point of the domain, for the transforms and H. A wire costs from nearly
// nothing, if it is a bit, to 25 µs; the witness is not read yet, so it counts as 8. BLS12-381 takes twice as
// long.
bool repays_starting_cuda(const Shape& shape, unsigned threads) {
  constexpr double cuda_start_us = 400'000;
  const double thread_us = 5.0 * static_cast<double>(shape.domain()) + 8.0 * shape.wires;
  return thread_us * (shape.curve == CurveId::bn254 ? 1 : 2) / threads > cuda_start_us;
}

}  // namespace proofmill::groth16
