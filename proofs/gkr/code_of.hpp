#pragma once

#include "proofs/commitment/binary_code.hpp"
#include "proofs/commitment/prime_code.hpp"

namespace proofmill::gkr {

/// The commitment's code over a field of challenges that serves users.
template <class F>
using CodeOf =
    std::conditional_t<std::is_same_v<F, binary::Gf128>, commitment::BinaryCode, commitment::PrimeCode<F>>;

}  // namespace proofmill::gkr
