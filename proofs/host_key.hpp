#pragma once

#include <memory>

#include "proofs/engine.hpp"
#include "proofs/groth16/key_bytes.hpp"

namespace proofmill {

/// What a device needs of a circuit, in host memory. Safe to share between threads.
class HostKey {
 public:
  virtual ~HostKey() = default;

  [[nodiscard]] virtual groth16::KeyBytes bytes() const = 0;

  /// Whether it would lie whole beside what the engine has loaded.
  [[nodiscard]] virtual bool has_room_on(Engine& /*engine*/) const { return true; }

  /// `owner` keeps this key alive. The prover holds it only if it needs the host's copy.
  [[nodiscard]] virtual std::unique_ptr<Prover> load(Engine& engine, const std::shared_ptr<const void>& owner,
                                                     KeyUse use) const = 0;

  /// Null for another system's. Only these have a prepared form on disk.
  [[nodiscard]] virtual const groth16::AnyKey* as_groth16() const { return nullptr; }
};

[[nodiscard]] std::shared_ptr<const HostKey> host_key(std::shared_ptr<const groth16::AnyKey> key);
[[nodiscard]] std::shared_ptr<const HostKey> host_key(groth16::AnyKey key);

}  // namespace proofmill
