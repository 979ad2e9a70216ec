#pragma once

// Hash proofs on a card. This header needs no CUDA header.

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "gpu/card_use.hpp"
#include "gpu/tuning.hpp"
#include "proofs/hash/protocol/device.hpp"

namespace proofmill::gpu {

class Card;

/// Keeps a card's shared buffers large enough for the batches of one circuit.
class HashProver {
 public:
  virtual ~HashProver() = default;

  /// A batch may have up to 2^this instances.
  [[nodiscard]] virtual unsigned instance_variables() const = 0;

  /// Lends `prove` a device for one proof. Safe to call from several threads: one proof uploads while another
  /// runs. Once a batch is loaded the card waits for `prove`, so other work, such as verifying, belongs
  /// outside it.
  virtual CardUse run(const std::function<void(hash::Device&)>& prove) = 0;
};

/// Reserves for 2^wanted_variables instances, or for the most that fit. Throws if the smallest batch does
/// not.
[[nodiscard]] std::unique_ptr<HashProver> make_hash_prover(Card& card, hash::Circuit circuit,
                                                           unsigned wanted_variables);

/// The same, on a card that it opens for itself.
[[nodiscard]] std::unique_ptr<HashProver> make_hash_prover(unsigned index, const Tuning& tuning,
                                                           hash::Circuit circuit, unsigned wanted_variables);

}  // namespace proofmill::gpu
