#pragma once

namespace proofmill {

/// Whether MSMs and transforms use AVX-512 IFMA. It is set as `use_mulx_adx` is.
extern const bool use_ifma;

}  // namespace proofmill
