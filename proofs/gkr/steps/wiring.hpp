#pragma once

#include <functional>

#include "proofs/gkr/circuit.hpp"
#include "proofs/gkr/steps/views.hpp"
#include "proofs/gkr/tuning.hpp"

namespace proofmill::gkr {

/// A circuit's gates regrouped into rows by each of their inputs. Each entry of a prover's table is then a
/// sum along one row, so no two threads write to the same place.
class Wiring {
 public:
  /// Returns the address at which the prover's device will find these bytes. For a card, it uploads them.
  using Placer = std::function<const void*(std::span<const std::byte>)>;

  /// The circuit must outlive it.
  Wiring(const Circuit& circuit, const Tuning& tuning);

  [[nodiscard]] std::vector<LayerView> views(const Placer& place) const;

  /// The approximate memory that a Wiring takes, not counting the circuit.
  [[nodiscard]] static std::uint64_t bytes_for(const Circuit& circuit);

 private:
  /// The arrays of NonlinearGates.
  struct Nonlinear {
    Nonlinear() = default;
    explicit Nonlinear(const Layer& layer);

    std::vector<std::uint32_t> wires, outputs, coefficients, first_slots, second_slots;
  };

  struct Regrouped {
    GateList products_by_left, sums_by_input, powers_by_input, products_by_right;
    std::vector<std::uint32_t> long_outputs, long_lefts, long_rights;
    Nonlinear nonlinear;
  };

  const Circuit* circuit_;
  std::vector<Regrouped> layers_;
};

}  // namespace proofmill::gkr
