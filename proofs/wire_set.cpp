#include "proofs/wire_set.hpp"

namespace proofmill {

void WireSet::rank() {
  ranks_ = Buffer<std::uint32_t>(words_.size() + 1);
  for (std::size_t i = 0; i < words_.size(); ++i) ranks_[i + 1] = ranks_[i] + count_bits(words_[i]);
}

void WireSet::include_all(std::uint32_t wires) {
  std::ranges::fill(words_, ~std::uint64_t{0});
  if (wires % 64 != 0) words_[words_.size() - 1] >>= 64 - wires % 64;
  rank();
}

}  // namespace proofmill
