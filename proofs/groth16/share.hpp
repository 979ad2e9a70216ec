#pragma once

#include <compare>
#include <cstdint>
#include <utility>

namespace proofmill::groth16 {

/// The part of each of the five MSMs that one shard sums: from `begin` to `end`, of `whole`. Shares that tile
/// the whole cover every point once.
///
/// H is cut once. The wires are cut in rounds, and a shard takes its share of each round, so that it gets as
/// much of the G2 points and of the witness's zeros as any other, wherever in the circuit they lie.
struct Share {
  static constexpr std::uint32_t whole = 1 << 16;
  static constexpr std::uint32_t rounds = 16;

  std::uint32_t begin = 0;
  std::uint32_t end = whole;

  /// Share `index` of `count` equal ones.
  [[nodiscard]] static constexpr Share even(std::uint32_t index, std::uint32_t count) {
    return {whole * index / count, whole * (index + 1) / count};
  }

  [[nodiscard]] constexpr bool is_well_formed() const { return begin <= end && end <= whole; }
  [[nodiscard]] constexpr double fraction() const { return static_cast<double>(end - begin) / whole; }

  /// Its range of so many rows.
  [[nodiscard]] constexpr std::pair<std::uint64_t, std::uint64_t> rows(std::uint64_t count) const {
    return {count * begin / whole, count * end / whole};
  }

  /// Its range of so many wires in one round.
  [[nodiscard]] constexpr std::pair<std::uint64_t, std::uint64_t> wires(std::uint64_t count,
                                                                        std::uint32_t round) const {
    const auto first_from = [&](std::uint64_t place) {
      return ((round * std::uint64_t{whole} + place) * count + (rounds * whole - 1)) / (rounds * whole);
    };
    return {first_from(begin), first_from(end)};
  }

  [[nodiscard]] constexpr bool has_wire(std::uint64_t wire, std::uint64_t count) const {
    const std::uint64_t place = wire * rounds * whole / count % whole;
    return begin <= place && place < end;
  }

  friend auto operator<=>(const Share&, const Share&) = default;
};

}  // namespace proofmill::groth16
