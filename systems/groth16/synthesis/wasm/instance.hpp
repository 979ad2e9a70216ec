#pragma once

#include <functional>

#include "systems/groth16/synthesis/wasm/code.hpp"
#include "systems/groth16/synthesis/wasm/linear_memory.hpp"

namespace proofmill::wasm {

/// Why a call ended early.
enum class Trap : std::uint8_t {
  none,
  by_host,  ///< An imported function stopped it, and knows why.
  out_of_bounds,
  stack_overflow,
  division,
  bad_call,
  unreachable,
  memory_limit,
  memory_refused,  ///< Within the limit, but the system had none to give.
};

/// What Instance::call throws.
class Trapped : public std::exception {
 public:
  explicit Trapped(Trap trap) : trap_(trap) {}

  [[nodiscard]] Trap trap() const { return trap_; }

 private:
  Trap trap_;
};

/// Ends the call that is running, from a HostFunction. It runs no destructors on the way.
[[noreturn]] void raise_trap(Trap trap);

inline constexpr std::size_t stack_bytes = std::size_t{4} << 20;

/// Runs `body` on a stack that is unmapped afterwards, and whose overflow is a trap. Every Instance must be
/// used inside it. It takes over the process's SIGSEGV, and serves one thread only: it is for helpers.
void on_private_stack(const std::function<void()>& body);

/// One run of a module.
class Instance {
 public:
  /// The module's initial memory must be within the limit.
  Instance(const Module& module, const Code& code, LinearMemory& memory, std::uint64_t limit_bytes);

  /// Calls a function of i32s.
  std::uint32_t call(std::uint32_t function, std::uint32_t a = 0, std::uint32_t b = 0, std::uint32_t c = 0);

  [[nodiscard]] std::span<std::byte> memory() const { return memory_->bytes(); }
  [[nodiscard]] std::span<const std::byte> reserved() const { return memory_->reserved(); }

  /// These implement Op::memory_grow and Op::look_up.
  std::uint32_t memory_grow(std::uint32_t pages);
  [[nodiscard]] std::uint32_t look_up(std::uint32_t index, std::uint32_t type) const;

 private:
  const Module* module_;
  const Code* code_;
  std::uint64_t limit_bytes_;
  LinearMemory* memory_;
};

}  // namespace proofmill::wasm
