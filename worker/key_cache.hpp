#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "proofs/engine.hpp"
#include "proofs/ids.hpp"

namespace proofmill {

/// The keys that are loaded on one engine. They stay between proofs. Safe to share between threads.
class KeyCache {
 public:
  explicit KeyCache(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}

  void load(CircuitId circuit, std::shared_ptr<const groth16::AnyKey> key, KeyUse use);

  /// Throws if the circuit's key is not loaded.
  [[nodiscard]] std::shared_ptr<Prover> prover(CircuitId circuit) const;

 private:
  std::shared_ptr<Engine> engine_;
  mutable std::mutex mutex_;
  std::map<CircuitId, std::shared_ptr<Prover>> provers_;
};

}  // namespace proofmill
