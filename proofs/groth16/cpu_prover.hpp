#pragma once

#include <memory>

#include "proofs/engine.hpp"

namespace proofmill::groth16 {

[[nodiscard]] std::unique_ptr<Prover> make_cpu_prover(const std::shared_ptr<const AnyKey>& key);

}  // namespace proofmill::groth16
