#pragma once

#include <functional>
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

/// Receives each value, reduced, with its signal's name and its index in that signal.
using ValueSink = std::function<void(const std::string& name, std::size_t index, const U256& value)>;

/// Reads the text of an input.json, which it overwrites, for a circuit that takes `inputs` values. The values
/// are kept nowhere, and no error shows one.
[[nodiscard]] std::vector<InputSignal> read_input(std::span<char> text, const std::string& file_name,
                                                  CurveId curve, std::size_t inputs, const ValueSink& sink);

/// The same, with the values put in `values` in their order, as far as there is room.
[[nodiscard]] std::vector<InputSignal> read_input(std::span<char> text, const std::string& file_name,
                                                  CurveId curve, std::span<U256> values);

}  // namespace proofmill::circom
