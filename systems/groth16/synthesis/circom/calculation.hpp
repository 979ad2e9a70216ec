#pragma once

#include <array>
#include <string>

#include "proofs/curve_id.hpp"
#include "proofs/groth16/circom/input.hpp"
#include "proofs/groth16/circom/input_table.hpp"
#include "systems/groth16/synthesis/circom/loaded_program.hpp"
#include "systems/groth16/synthesis/wasm/instance.hpp"

namespace proofmill::circom {

/// Receives the items of circom's log(). The text "\n" ends a line.
class LogSink {
 public:
  virtual ~LogSink() = default;
  virtual void text(std::string_view text) = 0;
  virtual void value(const U256& value) = 0;
};

struct CalculationSetup {
  std::string program_name, input_name;
  std::uint64_t memory_limit_bytes = 0;
  LogSink* log = nullptr;
};

/// One run of a witness program, through the functions that circom exports. It must be used inside
/// wasm::on_private_stack, and only one may exist at a time.
class Calculation {
 public:
  Calculation(const LoadedProgram& program, wasm::LinearMemory& memory, CalculationSetup setup);

  [[nodiscard]] CurveId curve() const { return curve_; }
  [[nodiscard]] std::uint32_t wires() const { return wires_; }
  [[nodiscard]] std::uint32_t inputs() const { return inputs_; }
  [[nodiscard]] std::uint64_t memory_bytes() const { return instance_.memory().size(); }

  /// The wires that each input signal occupies. Throws wasm::Unusable unless they are known for all signals.
  /// Call it before `run`.
  [[nodiscard]] std::vector<InputWires> input_wires();

  /// Runs the circuit on the text of an input.json, which it overwrites.
  void run(std::span<char> json);

  /// The value of a wire, after `run`.
  [[nodiscard]] U256 wire(std::uint32_t index) {
    const auto& table = program_->wire_table();
    const auto small = table ? table->small_value(instance_.memory(), index) : std::nullopt;
    return small ? U256{*small} : ask_for_wire(index);
  }

  /// The host function that implements an import, or null if circom has no import of this name and type.
  [[nodiscard]] static wasm::HostFunction imported(std::string_view name, const wasm::Signature& signature);

 private:
  /// circom's buffer for a message holds 256 characters.
  using MessageBuffer = std::array<char, 256>;

  std::uint32_t call(std::uint32_t function, std::uint32_t a = 0, std::uint32_t b = 0, std::uint32_t c = 0);
  [[nodiscard]] Error explain(wasm::Trap trap);
  [[nodiscard]] Error over_limit() const;
  [[nodiscard]] U256 buffer() const;
  [[nodiscard]] U256 ask_for_wire(std::uint32_t index);
  [[nodiscard]] std::size_t size_of(const InputSignal& signal);
  [[nodiscard]] std::span<const std::byte> memory_from_signal_table() const;
  void check_counts(const std::vector<InputSignal>& signals);
  std::string_view read_message(MessageBuffer& characters);
  void note_error();
  void log_text();
  void log_value();

  const LoadedProgram* program_;
  CalculationSetup setup_;
  wasm::Instance instance_;
  std::size_t buffer_start_ = 0;
  CurveId curve_{};
  std::uint32_t wires_ = 0;
  std::uint32_t inputs_ = 0;
  std::uint32_t exception_ = 0;
  std::string error_trace_;
  std::size_t error_lines_ = 0;
};

}  // namespace proofmill::circom
