#pragma once

#include <functional>

#include "proofs/gkr/circuit.hpp"
#include "proofs/gkr/steps/views.hpp"
#include "proofs/gkr/tuning.hpp"

namespace proofmill::gkr {

/// A circuit's gates in rows by each of their inputs too. A prover's tables are then sums along rows, with no
/// two threads writing to one place.
class Wiring {
 public:
  /// Gives the address at which a prover will find these bytes.
  using Placer = std::function<const void*(std::span<const std::byte>)>;

  /// The circuit must outlive it.
  Wiring(const Circuit& circuit, const Tuning& tuning);

  [[nodiscard]] std::vector<LayerView> views(const Placer& place) const;

  /// About what it takes beside the circuit.
  [[nodiscard]] static std::uint64_t bytes_for(const Circuit& circuit);

 private:
  struct Regrouped {
    GateList products_by_left, sums_by_input, powers_by_input, products_by_right;
    std::vector<std::uint32_t> long_outputs, long_lefts, long_rights;
  };

  const Circuit* circuit_;
  std::vector<Regrouped> layers_;
};

}  // namespace proofmill::gkr
