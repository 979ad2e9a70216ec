#pragma once

#include <cstdint>

namespace proofmill::gkr {

/// Sizes at which a prover changes its method. None changes the proof, so tests lower them to take small
/// circuits down the paths of large ones.
struct Tuning {
  /// A larger eq table is kept as two factors of about its square root, for a product more at each use.
  unsigned log_whole_eq = 16;

  /// On a card, a thread sums at most this many gates of a kind for one wire, and a block sums the rest.
  std::uint32_t long_row = 256;

  /// On a card, one block takes a sumcheck from this size down, and takes layers of this size whole. A launch
  /// costs about what its threads spend on four pairs each. At least 5, a warp.
  unsigned log_block_work = 11;

  /// On a card, a round has at most this many blocks, whose sums the last one adds up. At most 12.
  unsigned log_round_blocks = 12;
};

}  // namespace proofmill::gkr
