#include "worker/key_cache.hpp"

#include "base/error.hpp"

namespace proofmill {

void KeyCache::load(CircuitId circuit, std::shared_ptr<const groth16::AnyKey> key, KeyUse use) {
  std::shared_ptr<Prover> loaded = engine_->load(std::move(key), use);
  const std::scoped_lock lock(mutex_);
  provers_[circuit] = std::move(loaded);
}

std::shared_ptr<Prover> KeyCache::prover(CircuitId circuit) const {
  const std::scoped_lock lock(mutex_);
  const auto found = provers_.find(circuit);
  if (found == provers_.end())
    throw environment_error("the circuit's key is not loaded on " + engine_->name());
  return found->second;
}

}  // namespace proofmill
