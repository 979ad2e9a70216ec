#pragma once

#include <optional>

#include "systems/groth16/synthesis/circom/element.hpp"
#include "systems/groth16/synthesis/wasm/steps.hpp"

namespace proofmill::circom {

/// Where a program's getWitness finds a wire. Most wires are small numbers, and reading them here saves the
/// call.
struct WireTable {
  std::uint32_t signal_numbers;  ///< The address of an i32 for each wire.
  std::uint32_t signals;         ///< The address of the first signal's element.

  /// Nothing unless the wire is within the memory, and is a short element that is not negative.
  [[nodiscard]] std::optional<std::uint32_t> small_value(std::span<const std::byte> memory,
                                                         std::uint32_t wire) const {
    constexpr std::size_t prefetched_wires = 64;
    const std::size_t entry = signal_numbers + std::size_t{4} * wire;
    if (entry + 4 * prefetched_wires >= memory.size()) return std::nullopt;
    const auto address_at = [&](std::size_t at) -> std::size_t {
      std::uint32_t number = 0;
      std::memcpy(&number, &memory[at], sizeof number);
      return static_cast<std::uint32_t>(signals + number * element_bytes);
    };
    __builtin_prefetch(memory.data() + address_at(entry + 4 * (prefetched_wires - 1)));
    const std::size_t address = address_at(entry);
    if (address + element_bytes > memory.size()) return std::nullopt;
    std::uint64_t word = 0;
    std::memcpy(&word, &memory[address], sizeof word);
    if (word >> 31 != 0) return std::nullopt;
    return static_cast<std::uint32_t>(word);
  }
};

/// The addresses in getWitness, if it is as circom writes it. `copy` is the index of the module's Fr_copy.
[[nodiscard]] std::optional<WireTable> find_wire_table(const wasm::Routine& get_witness, std::uint32_t copy);

}  // namespace proofmill::circom
