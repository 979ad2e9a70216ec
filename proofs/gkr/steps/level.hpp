#pragma once

// A level has wire w of instance n at the index (w << log_instances) + n, so that one gate's work for many
// instances is contiguous. Over GF(2) a value takes one bit, and one operation on a word serves 32 instances.

#include "proofs/gkr/fields.hpp"

namespace proofmill::gkr {

struct BitPointer {
  std::uint32_t* words;
  std::uint32_t offset;

  PM_INLINE friend BitPointer operator+(BitPointer pointer, std::size_t bits) {
    return {pointer.words, pointer.offset + static_cast<std::uint32_t>(bits)};
  }
  PM_INLINE Gf2 operator*() const {
    return {static_cast<std::uint8_t>((words[offset / 32] >> (offset % 32)) & 1)};
  }
};

/// A pointer into a level of these values.
template <class Value>
using Level = std::conditional_t<std::is_same_v<Value, Gf2>, BitPointer, Value*>;

template <class Value>
PM_INLINE Level<Value> level_at(void* memory) {
  if constexpr (std::is_same_v<Value, Gf2>) {
    return {static_cast<std::uint32_t*>(memory), 0};
  } else {
    return static_cast<Value*>(memory);
  }
}

/// 32 elements of GF(2).
struct BitSlice {
  std::uint32_t bits;

  PM_INLINE friend BitSlice operator+(BitSlice a, BitSlice b) { return {a.bits ^ b.bits}; }
  PM_INLINE friend BitSlice operator*(BitSlice a, BitSlice b) { return {a.bits & b.bits}; }
};

/// The Lanes with which a circuit over GF(2) is evaluated. A pack starts at a multiple of 32.
struct BitLanes {
  static constexpr std::uint32_t width = 32;

  template <class T>
  using Of = BitSlice;

  static PM_INLINE BitSlice load(BitPointer from) { return {from.words[from.offset / 32]}; }
  static PM_INLINE void store(BitPointer to, BitSlice value) { to.words[to.offset / 32] = value.bits; }
  static PM_INLINE BitSlice splat(Gf2 value) { return {0U - value.value}; }
};

/// The fewest values of a level that one store can write.
template <class Value>
using NarrowestLanes = std::conditional_t<std::is_same_v<Value, Gf2>, BitLanes, OneLane>;

}  // namespace proofmill::gkr
