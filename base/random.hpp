#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace proofmill {

/// Fills `out` from the system's secure generator.
void secure_random(std::span<std::byte> out);

/// SplitMix64, for tests and generated circuits, never for secrets. Any (seed, stream) pair starts at once,
/// so threads can draw for an index each and the result does not depend on their order.
class SeededRandom {
 public:
  explicit constexpr SeededRandom(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mix(mix(seed + gamma) ^ stream)) {}

  constexpr std::uint64_t next() { return mix(state_ += gamma); }

  /// A number in [0, bound).
  constexpr std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(next()) * bound) >> 64);
  }

  constexpr bool chance(double probability) {
    return static_cast<double>(next() >> 11) < probability * 0x1p53;
  }

 private:
  static constexpr std::uint64_t gamma = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

}  // namespace proofmill
