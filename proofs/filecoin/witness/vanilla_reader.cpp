#include "proofs/filecoin/witness/vanilla_reader.hpp"

#include <fmt/core.h>

#include <bit>

#include "math/curve/curves.hpp"

namespace proofmill::filecoin {
namespace {

/// A tree of 32 GiB is eight trees of 2^27 leaves under one root, and one of 64 GiB is two of those.
constexpr unsigned base_tree_bits = 27;

Error malformed(const std::string& cause) { return bad_input("a vanilla proof is malformed: " + cause); }

}  // namespace

VanillaReader::VanillaReader(std::span<const std::byte> bytes, std::uint64_t sector_bytes)
    : in_(bytes, "a vanilla proof"),
      index_bits_(static_cast<std::uint8_t>(std::countr_zero(sector_bytes / sizeof(U256)))) {}

U256 VanillaReader::element() {
  const auto value = in_.value<U256>();
  if (!(value < Bls12FrPrime::value)) throw malformed("it holds a number that is not below the prime r");
  return value;
}

void VanillaReader::length(std::size_t expected, const char* items) {
  if (const auto found = in_.value<std::uint64_t>(); found != expected)
    throw malformed(fmt::format("it has {} {} where the circuit takes {}", found, items, expected));
}

std::vector<U256> VanillaReader::elements(std::size_t expected, const char* items) {
  length(expected, items);
  std::vector<U256> values(expected);
  for (U256& value : values) value = element();
  return values;
}

void VanillaReader::variant(std::uint32_t expected) {
  if (in_.value<std::uint32_t>() != expected) throw malformed("a path is for another size of sector");
}

void VanillaReader::read_levels(MerklePath& path, unsigned levels, unsigned bits, unsigned bit) {
  const unsigned arity = 1U << bits;
  length(levels, "levels in a path");
  path.siblings.reserve(path.siblings.size() + levels * (arity - 1));
  for (unsigned level = 0; level < levels; ++level, bit += bits) {
    length(arity - 1, "siblings in a path's level");
    for (unsigned i = 1; i < arity; ++i) path.siblings.push_back(element());
    const auto position = in_.value<std::uint64_t>();
    if (position >= arity)
      throw malformed(fmt::format("a path has the position {} in a level of {}", position, arity));
    path.index |= static_cast<std::uint32_t>(position << bit);
  }
}

MerklePath VanillaReader::single_path(unsigned bits) {
  MerklePath path;
  variant(0);
  path.root = element();
  path.leaf = element();
  read_levels(path, index_bits_ / bits, bits, 0);
  return path;
}

MerklePath VanillaReader::data_path() { return single_path(1); }

MerklePath VanillaReader::poseidon_path() {
  if (index_bits_ <= base_tree_bits) return single_path(3);
  const bool has_binary_top = index_bits_ % 3 == 1;
  MerklePath path;
  variant(has_binary_top ? 2 : 1);
  read_levels(path, base_tree_bits / 3, 3, 0);
  read_levels(path, 1, 3, base_tree_bits);
  if (has_binary_top) read_levels(path, 1, 1, base_tree_bits + 3);
  path.root = element();
  path.leaf = element();
  return path;
}

}  // namespace proofmill::filecoin
