#pragma once

// Machine code for circom's operators on short elements (see Element). Most of a program's calls are of this
// kind: they count loops, compute indices, and work on bits. Any other case calls the operator.
//
// A result is stored with its upper half zero, so a place that is marked as checked always holds a short
// element.

#include "systems/groth16/synthesis/wasm/call_site.hpp"

namespace proofmill::circom::short_operators {

namespace x86 = wasm::x86;
using wasm::CallSite;

/// Loads an argument's value into the lower half of a register. The top bit of its first word marks a long
/// element.
inline void load_short(CallSite& site, x86::Register to, unsigned argument) {
  if (site.is_in_rax(argument)) {
    if (to != x86::rax) site.out().on(x86::mov_from, false, to, x86::rax);
    return;
  }
  const bool is_known_short = site.mark_checked(argument);
  site.out().on(x86::mov_from, !is_known_short, to, site.pointee(argument));
  if (is_known_short) return;
  site.out().on(x86::test, true, to, to);
  site.call_instead_if(x86::js);
}

/// Loads a binary operator's operands into eax and ecx.
inline void load_shorts(CallSite& site) {
  load_short(site, x86::rcx, 2);
  load_short(site, x86::rax, 1);
}

/// The same, for operands that must not be negative.
inline void load_naturals(CallSite& site) {
  load_shorts(site);
  site.out().on(x86::mov_from, false, x86::rdx, x86::rax);
  site.out().on(x86::or_from, false, x86::rdx, x86::rcx);
  site.call_instead_if(x86::js);
}

/// A program writes its signals in roughly rising order. Fetching this far ahead saves a third of SHA-256's
/// time, and 5 KiB would save a quarter.
inline constexpr std::int32_t prefetch_bytes = 40 << 10;

/// circom ends each assignment with a copy.
inline void copy(CallSite& site) {
  load_short(site, x86::rax, 1);
  if (!site.is_in_rax(1)) site.out().on(x86::mov_from, false, x86::rax, x86::rax);
  site.prefetch_beyond(0, prefetch_bytes);
  site.store_result();
  site.end_statement();
}

inline void to_int(CallSite& site) { load_short(site, x86::rax, 0); }

inline void is_true(CallSite& site) {
  load_short(site, x86::rax, 0);
  site.out().on(x86::test, false, x86::rax, x86::rax);
  site.out().set_eax_if(x86::setne);
}

template <x86::Opcode Operation>
void arithmetic(CallSite& site) {
  load_shorts(site);
  site.out().on(Operation, false, x86::rax, x86::rcx);
  site.call_instead_if(x86::jo);
  site.store_result();
}

template <x86::Opcode Condition>
void comparison(CallSite& site) {
  load_shorts(site);
  site.out().on(x86::cmp_from, false, x86::rax, x86::rcx);
  site.out().set_eax_if(Condition);
  site.store_result();
}

template <x86::Opcode Operation>
void bitwise(CallSite& site) {
  load_naturals(site);
  site.out().on(Operation, false, x86::rax, x86::rcx);
  site.store_result();
}

/// `Part` is rax for the quotient, or rdx for the remainder.
template <x86::Register Part>
void division(CallSite& site) {
  load_naturals(site);
  site.out().on(x86::test, false, x86::rcx, x86::rcx);
  site.call_instead_if(x86::jz);
  site.out().set(x86::rdx, 0);
  site.out().on(x86::divide, false, x86::div_digit, x86::rcx);
  site.out().on(x86::mov_from, false, x86::rax, Part);
  site.store_result();
}

template <int Digit>
void shift(CallSite& site) {
  load_naturals(site);
  site.out().on_constant(x86::cmp_digit, false, x86::rcx, 32);
  site.call_instead_if(x86::jae);
  site.out().on(x86::mov_from, false, x86::rax, x86::rax);
  site.out().on(x86::shift_by_cl, true, Digit, x86::rax);
  site.out().on_constant(x86::cmp_digit, true, x86::rax, 0x7fff'ffff);
  site.call_instead_if(x86::ja);
  site.store_result();
}

}  // namespace proofmill::circom::short_operators
