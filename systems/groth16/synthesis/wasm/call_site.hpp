#pragma once

#include "systems/groth16/synthesis/wasm/assembler.hpp"

namespace proofmill::wasm {

/// A call for which the compiler lets a FastPath write machine code. That code may change rax, rcx and rdx,
/// and leaves the function's result in rax.
class CallSite {
 public:
  virtual ~CallSite() = default;

  [[nodiscard]] virtual x86::Assembler& out() = 0;

  /// The place in the program's memory that an argument points to. It changes no flag.
  [[nodiscard]] virtual x86::Address pointee(unsigned argument) = 0;

  /// Writes a conditional jump to the ordinary call. Nothing may have been stored before it.
  virtual void call_instead_if(x86::Opcode condition) = 0;
};

}  // namespace proofmill::wasm
