#pragma once

#include <span>
#include <string>
#include <vector>

#include "proofs/curve_id.hpp"

namespace proofmill::circom {

struct InputSignal {
  std::string name;  ///< A field of a bus is named in full, as "s[0].x".
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Reads the text of an input.json, which it overwrites. The values go to `values` in their order, reduced,
/// as far as there is room. They are kept nowhere else, and no error shows one.
[[nodiscard]] std::vector<InputSignal> read_input(std::span<char> text, const std::string& file_name,
                                                  CurveId curve, std::span<U256> values);

}  // namespace proofmill::circom
