#pragma once

#include <memory>

#include "proofs/gkr/prover.hpp"

namespace proofmill::gkr {

/// The instruction set of the kernels for M31. The other fields always use the portable kernels.
enum class Isa : std::uint8_t { portable, avx2, avx512 };

/// The widest instruction set that this processor has, or `portable` if PROOFMILL_PORTABLE_ARITHMETIC is set.
[[nodiscard]] Isa best_isa();

[[nodiscard]] std::unique_ptr<PartProver> make_cpu_prover(std::shared_ptr<const Circuit> circuit,
                                                          const Tuning& tuning = {}, Isa isa = best_isa());

}  // namespace proofmill::gkr
