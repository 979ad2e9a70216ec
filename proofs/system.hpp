#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace proofmill {

/// What a circuit is, and so how its requests are split, proved and joined.
enum class System : std::uint8_t {
  groth16,   ///< snarkjs's keys, and generated ones. Each input is a partition, with a proof of its own.
  gkr,       ///< A layered circuit. A request's instances are split, and their proofs joined.
  filecoin,  ///< Groth16 with bellman's keys. A request's partitions are joined.
};

inline constexpr std::array<std::string_view, 3> system_names{"groth16", "gkr", "filecoin"};

[[nodiscard]] constexpr std::string_view name_of(System system) {
  return system_names.at(static_cast<std::size_t>(system));
}

/// Whether a job is one request with one output, and not a list of inputs with a proof each.
[[nodiscard]] constexpr bool joins_results(System system) { return system != System::groth16; }

/// By the file's first bytes. What is not a layered circuit is left for the reader of zkeys to explain.
[[nodiscard]] System system_of_key(const std::string& path);

[[nodiscard]] constexpr System system_of_builtin(std::string_view name) {
  return name == "keccak" ? System::gkr : System::filecoin;
}

}  // namespace proofmill
