#pragma once

// What gnark's proofs need beside Groth16's five MSMs: the proof of knowledge of the commitments. Nearly all
// committed values are limbs of range checks and of emulated fields, so its MSMs have few windows, and take
// the CPU a fraction of the time that their lengths suggest.

#include <memory>
#include <vector>

#include "proofs/engine.hpp"
#include "proofs/gnark/key_file.hpp"

namespace proofmill::gnark {

/// Takes a request as a RawWitness, and returns gnark's raw proof. `base` makes A, B and C, while the CPU
/// makes the proof of knowledge from `knowledge_bases`. If those are null, the request must be followed by
/// each commitment's term of that proof, as a raw point.
[[nodiscard]] std::unique_ptr<Prover> make_prover(const Sizes& sizes, std::unique_ptr<Prover> base,
                                                  std::shared_ptr<const std::vector<Basis>> knowledge_bases);

}  // namespace proofmill::gnark
