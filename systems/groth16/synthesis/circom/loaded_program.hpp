#pragma once

#include <memory>

#include "systems/groth16/synthesis/circom/copy_runs.hpp"
#include "systems/groth16/synthesis/circom/wire_table.hpp"
#include "systems/groth16/synthesis/wasm/code.hpp"
#include "systems/groth16/synthesis/wasm/mapping.hpp"

namespace proofmill::circom {

/// The exported functions, by their numbers in the module.
struct Exports {
  std::uint32_t buffer_start, raw_prime, field_words, witness_size, input_size, init, set_input, witness,
      message_character;
  std::uint32_t signal_size;  ///< wasm::no_function before circom 2.0.4.
};

/// A circuit.wasm, validated and compiled. It holds no state of any run.
class LoadedProgram {
 public:
  /// Throws wasm::Unusable.
  explicit LoadedProgram(Mapping file);

  [[nodiscard]] const wasm::Module& module() const { return module_; }
  [[nodiscard]] const wasm::Code& code() const { return *code_; }
  [[nodiscard]] const Exports& exports() const { return exports_; }
  [[nodiscard]] const std::optional<WireTable>& wire_table() const { return wire_table_; }

  [[nodiscard]] bool is_compiled() const { return is_compiled_; }
  [[nodiscard]] bool has_native_field() const { return native_copy_ != wasm::no_function; }

  /// Programs from circom 2.0.8 on print their own errors, and end the lines of their own log.
  [[nodiscard]] bool prints_messages() const { return prints_messages_; }

  /// The most that the program's memory can grow to, unless a function is recursive.
  [[nodiscard]] std::uint64_t memory_bound() const {
    return module_.initial_bytes + frame_bytes_ + wasm::page_bytes;
  }

  [[nodiscard]] std::uint64_t held_bytes() const {
    return file_.bytes().size() + code_->bytes() + copy_runs_.bytes();
  }

  /// The peak memory that loading used in addition to `held_bytes`.
  [[nodiscard]] std::uint64_t loading_bytes() const { return loading_bytes_; }

 private:
  void bind_imports();
  void measure(std::uint32_t function, const wasm::Routine& routine);

  Mapping file_;
  wasm::Module module_;
  Exports exports_{};
  std::uint32_t native_copy_;
  CopyRuns copy_runs_;
  std::optional<WireTable> wire_table_;
  bool is_compiled_ = false;
  bool prints_messages_ = false;
  std::uint32_t frame_allocator_ = wasm::no_function;
  std::uint64_t frame_bytes_ = 0;
  std::uint64_t loading_bytes_ = 0;
  std::unique_ptr<wasm::Code> code_;
};

}  // namespace proofmill::circom
