#pragma once

#include <array>
#include <map>

#include "math/field/bigint.hpp"
#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr {

enum class GateKind : std::uint8_t { product, sum, power, constant, public_input };

/// A number that a builder has given to a coefficient.
using Coefficient = std::uint32_t;
inline constexpr Coefficient coefficient_one = 0;

/// Stands for a new random coefficient each time that a gate is added with it.
inline constexpr Coefficient coefficient_random = 0xffffffff;

/// output += the term that Layer gives for its kind.
struct Gate {
  GateKind kind = GateKind::sum;
  std::uint32_t output = 0;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  Coefficient coefficient = coefficient_one;
};

/// Makes a circuit layer by layer, from the inputs on. The caller keeps wires within their levels, and has
/// fewer than 2^31 gates.
class CircuitBuilder {
 public:
  explicit CircuitBuilder(FieldId field, std::uint32_t public_inputs = 0);

  /// Before the first layer ends.
  void take_inputs(std::uint32_t count, bool as_bits = false) {
    circuit_.inputs = count;
    circuit_.inputs_are_bits = as_bits;
  }

  /// `value` must be below the modulus.
  [[nodiscard]] Coefficient fixed(const U256& value);

  void add(Gate gate);

  /// The gates since the last call make a level of this width.
  void end_layer(std::uint32_t width);

  /// Any further wires that the last layer writes count as outputs too.
  [[nodiscard]] Circuit finish(std::uint32_t outputs, std::uint32_t zero_outputs) &&;

 private:
  Circuit circuit_;
  std::map<U256, Coefficient> fixed_;
  std::array<std::vector<Gate>, 5> pending_;
  std::uint32_t written_ = 0;  ///< One past the last wire that the latest layer writes.
};

}  // namespace proofmill::gkr
