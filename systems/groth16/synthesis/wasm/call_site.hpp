#pragma once

// Fast paths that follow one another, with only arithmetic and loads between them, form a statement. Once one
// of them gives up, the rest of the statement makes ordinary calls. So each fast path can rely on the checks
// of those before it.

#include "systems/groth16/synthesis/wasm/assembler.hpp"

namespace proofmill::wasm {

/// A call for which the compiler lets a FastPath write machine code. That code may change rax, rcx and rdx,
/// and leaves the function's result in rax.
class CallSite {
 public:
  virtual ~CallSite() = default;

  [[nodiscard]] virtual x86::Assembler& out() = 0;

  /// The place in the program's memory that an argument points to.
  [[nodiscard]] virtual x86::Address pointee(unsigned argument) const = 0;

  /// Prefetches the memory this far beyond that place, unless the argument is a variable plus a constant.
  virtual void prefetch_beyond(unsigned argument, std::int32_t bytes) = 0;

  /// Writes a conditional jump to the ordinary call. Nothing may have been stored before it.
  virtual void call_instead_if(x86::Opcode condition) = 0;

  /// Marks an argument's place as checked, for the rest of the statement. Returns whether it already was.
  [[nodiscard]] virtual bool mark_checked(unsigned argument) = 0;

  /// Stores rax at the first argument's place, and marks that place as checked.
  virtual void store_result() = 0;

  /// Whether rax, as the fast path starts, still holds what was stored at this argument's place.
  [[nodiscard]] virtual bool is_in_rax(unsigned argument) const = 0;

  /// Makes this call the last of its statement.
  virtual void end_statement() = 0;
};

}  // namespace proofmill::wasm
