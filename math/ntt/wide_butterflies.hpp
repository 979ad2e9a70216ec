#pragma once

#include <cstddef>
#include <cstdint>

namespace proofmill {

/// One level of a transform: blocks of two halves, which are the nodes of the tree from `first_node` on.
template <class Field>
struct NttLevel {
  Field* values;
  std::size_t half;  ///< A power of two.
  std::uint32_t first_node;
  const Field* twiddles;
};

/// The level's butterflies from `begin` to `end`, both multiples of eight. It needs `use_ifma`.
template <bool Forward, class Field>
void wide_butterflies(const NttLevel<Field>& level, std::size_t begin, std::size_t end);

}  // namespace proofmill
