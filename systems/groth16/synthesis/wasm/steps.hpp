#pragma once

// The intermediate form that the compiler and the interpreter share: a function is a flat list of steps over
// numbered 64-bit slots. Slot 0 holds zero, and the parameters, the locals and the operand stack follow.
//
// An operand is a slot plus a constant. Nearly all of circom's address arithmetic is `base + 40 · constant`,
// which therefore needs no step. The upper half of a slot that holds an i32 is arbitrary, and is ignored when
// the slot is read.

#include <cstdint>
#include <vector>

#include "systems/groth16/synthesis/wasm/module.hpp"

namespace proofmill::wasm {

/// Keeps a frame far smaller than the guard below the stack.
inline constexpr std::uint32_t max_slots = 16384;

// clang-format off
enum class Op : std::uint8_t {
  // target = a ∘ b, with an i32 zero-extended. These two runs are in the order of WebAssembly's opcodes.
  eq, ne, lt_s, lt_u, gt_s, gt_u, le_s, le_u, ge_s, ge_u,
  clz, ctz, popcnt, add, sub, mul, div_s, div_u, rem_s, rem_u, bit_and, bit_or, bit_xor, shl, shr_s, shr_u,
  rotl, rotr,

  move,           ///< target = a
  load_s,         ///< target = the `bytes` at a + number, sign-extended
  load_u,
  store,          ///< the `bytes` at a + number = b
  label,          ///< Marks the place `number`.
  jump_if,        ///< Goes to the place `number` if a is not zero.
  jump_unless,
  argument,       ///< Argument `number` of the next call is a.
  call,           ///< target = function `number`
  call_indirect,  ///< target = function a
  leave,          ///< Returns a.

  // What only the instance can do.
  look_up,        ///< target = the function at index a of the table, which must have type b
  memory_size,
  memory_grow,
  unreachable,
};
// clang-format on

struct Operand {
  std::uint32_t slot = 0;
  std::uint64_t addend = 0;

  [[nodiscard]] bool is_constant() const { return slot == 0; }
  bool operator==(const Operand&) const = default;
};

struct Step {
  Op op;
  std::uint32_t target = 0;  ///< Zero if there is no result.
  Operand a, b;
  bool wide = false;  ///< Whether it computes on i64s. An address or a condition is always an i32.
  std::uint32_t number = 0;
  std::uint8_t bytes = 0;

  bool operator==(const Step&) const = default;
};

struct Routine {
  std::uint32_t parameters = 0;
  std::uint32_t variables = 0;  ///< The slots before the operand stack. All but the parameters start as zero.
  std::vector<bool> is_wide{false};  ///< For each variable, whether it is an i64.
  std::uint32_t slots = 0;
  std::uint32_t labels = 0;
  std::vector<Step> steps;  ///< The last is an Op::leave.
};

/// Throws Unusable for an instruction that is not on integers.
[[nodiscard]] Routine lower(const Module& module, std::uint32_t function);

}  // namespace proofmill::wasm
