#pragma once

#include <memory>

#include "proofs/gkr/circuit.hpp"

namespace proofmill::gkr {

/// What a proof's last layer leaves: that V(left, instances) + mix · V(right, instances) is `value`, where V
/// is the multilinear extension of the private inputs. Without a `right` there is no second term.
template <class F>
struct InputClaim {
  std::span<const F> instances;
  std::span<const F> left;
  std::span<const F> right;
  F mix;
  F value;
};

/// All that a verifier knows of the inputs. Instances are padded with the last, and wires with zeros. A
/// polynomial commitment would give itself as the root, and check an opening in `holds`.
template <class F>
class InputCheck {
 public:
  virtual ~InputCheck() = default;

  [[nodiscard]] virtual std::uint64_t instances() const = 0;
  [[nodiscard]] virtual std::uint32_t private_values() const = 0;

  /// Binds all the inputs, private and public, before any challenge is drawn.
  [[nodiscard]] virtual Hash root() const = 0;

  /// The sum of one public input over the instances, which have a weight each.
  [[nodiscard]] virtual F weigh_public(std::uint32_t index, std::span<const F> weights) const = 0;

  [[nodiscard]] virtual bool holds(const InputClaim<F>& claim) const = 0;
};

/// Reads the inputs themselves. Both arguments must outlive it.
template <class Base, class F>
[[nodiscard]] std::unique_ptr<InputCheck<F>> read_inputs(const Circuit& circuit, const Instances& instances);

}  // namespace proofmill::gkr
