#pragma once

// Machine code for circom's operators on short elements (see Element). Most of a program's calls are of this
// kind: they count loops, compute indices, and work on bits. Any other case calls the operator.

#include "systems/groth16/synthesis/wasm/call_site.hpp"

namespace proofmill::circom::short_operators {

namespace x86 = wasm::x86;
using wasm::CallSite;

/// Loads an argument's first word into rax. Its top bit marks a long element.
inline void load_short(CallSite& site, unsigned argument) {
  site.out().on(x86::mov_from, true, x86::rax, site.pointee(argument));
  site.out().on(x86::test, true, x86::rax, x86::rax);
  site.call_instead_if(x86::js);
}

/// Loads a binary operator's operands into eax and ecx.
inline void load_shorts(CallSite& site) {
  site.out().on(x86::mov_from, true, x86::rax, site.pointee(1));
  site.out().on(x86::mov_from, true, x86::rcx, site.pointee(2));
  site.out().on(x86::mov_from, true, x86::rdx, x86::rax);
  site.out().on(x86::or_from, true, x86::rdx, x86::rcx);
  site.call_instead_if(x86::js);
}

/// The same, for operands that must not be negative.
inline void load_naturals(CallSite& site) {
  load_shorts(site);
  site.out().on(x86::test, false, x86::rdx, x86::rdx);
  site.call_instead_if(x86::js);
}

/// The register's upper half must be zero.
inline void store_result(CallSite& site, x86::Register from = x86::rax) {
  site.out().on(x86::mov_to, true, from, site.pointee(0));
}

inline void copy(CallSite& site) {
  load_short(site, 1);
  site.out().on(x86::mov_from, false, x86::rcx, x86::rax);
  store_result(site, x86::rcx);
}

inline void to_int(CallSite& site) { load_short(site, 0); }

inline void is_true(CallSite& site) {
  load_short(site, 0);
  site.out().on(x86::test, false, x86::rax, x86::rax);
  site.out().set_eax_if(x86::setne);
}

template <x86::Opcode Operation>
void arithmetic(CallSite& site) {
  load_shorts(site);
  site.out().on(Operation, false, x86::rax, x86::rcx);
  site.call_instead_if(x86::jo);
  store_result(site);
}

template <x86::Opcode Condition>
void comparison(CallSite& site) {
  load_shorts(site);
  site.out().on(x86::cmp_from, false, x86::rax, x86::rcx);
  site.out().set_eax_if(Condition);
  store_result(site);
}

template <x86::Opcode Operation>
void bitwise(CallSite& site) {
  load_naturals(site);
  site.out().on(Operation, false, x86::rax, x86::rcx);
  store_result(site);
}

/// `Part` is rax for the quotient, or rdx for the remainder.
template <x86::Register Part>
void division(CallSite& site) {
  load_naturals(site);
  site.out().on(x86::test, false, x86::rcx, x86::rcx);
  site.call_instead_if(x86::jz);
  site.out().set(x86::rdx, 0);
  site.out().on(x86::divide, false, x86::div_digit, x86::rcx);
  store_result(site, Part);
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
  store_result(site);
}

}  // namespace proofmill::circom::short_operators
