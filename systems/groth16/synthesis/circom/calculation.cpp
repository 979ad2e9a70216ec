#include "systems/groth16/synthesis/circom/calculation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "proofs/groth16/circom/container.hpp"
#include "systems/groth16/synthesis/circom/element.hpp"
#include "systems/groth16/synthesis/circom/signal_table.hpp"

namespace proofmill::circom {
namespace {

using wasm::Trap;

constexpr std::size_t max_error_lines = 8;

/// The codes passed to `exceptionHandler` that an input with the right signals can still cause.
constexpr std::uint32_t failed_assert = 4;
constexpr std::uint32_t out_of_memory = 5;
constexpr std::uint32_t index_out_of_range = 7;

Calculation* current = nullptr;

std::uint32_t high(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 32); }
std::uint32_t low(std::uint64_t hash) { return static_cast<std::uint32_t>(hash); }

std::string describe(Trap trap, std::uint32_t exception) {
  switch (trap) {
    case Trap::out_of_bounds: return "reaches outside its memory";
    case Trap::stack_overflow: return "recurses too deeply";
    case Trap::division: return "divides by zero";
    case Trap::bad_call: return "calls a function that it lacks";
    case Trap::unreachable: return "runs an instruction that is marked unreachable";
    default: break;
  }
  switch (exception) {
    case failed_assert: return "fails an assert";
    case out_of_memory: return "runs out of memory";
    case index_out_of_range: return "indexes an array out of its range";
    default: return fmt::format("raises circom's error {}", exception);
  }
}

}  // namespace

Calculation::Calculation(const LoadedProgram& program, wasm::LinearMemory& memory, CalculationSetup setup)
    : program_(&program),
      setup_(std::move(setup)),
      instance_(
          program.module().initial_bytes <= setup_.memory_limit_bytes ? program.module() : throw over_limit(),
          program.code(), memory, setup_.memory_limit_bytes) {
  const Exports& exports = program.exports();
  if (call(exports.field_words) != sizeof(U256) / 4) throw unknown_curve(setup_.program_name);
  const std::size_t start = call(exports.buffer_start);
  if (start + sizeof(U256) > memory_bytes()) throw wasm::Unusable("its buffer is outside its memory");
  buffer_start_ = start;
  call(exports.raw_prime);
  curve_ = buffer() == scalar_prime(CurveId::bn254) ? CurveId::bn254 : CurveId::bls12_381;
  if (buffer() != scalar_prime(curve_)) throw unknown_curve(setup_.program_name);
  wires_ = call(exports.witness_size);
  inputs_ = call(exports.input_size);
  if (wires_ == 0 || std::max(wires_, inputs_) > memory_bytes() / element_bytes) {
    throw wasm::Unusable("its signals do not fit its memory");
  }
}

wasm::HostFunction Calculation::imported(std::string_view name, const wasm::Signature& signature) {
  using std::uint32_t;
  if (name == "runtime.exceptionHandler" && signature == wasm::Signature{"i"}) {
    return [](uint32_t code, uint32_t, uint32_t, std::byte*) -> uint32_t {
      current->exception_ = code;
      wasm::raise_trap(Trap::by_host);
    };
  }
  // circom 2.2.0 imports it, and never calls it.
  if (name == "runtime.printDebug" && signature == wasm::Signature{"i"})
    return [](uint32_t, uint32_t, uint32_t, std::byte*) -> uint32_t { return 0; };
  constexpr auto serve = []<auto Method>() -> wasm::HostFunction {
    return [](uint32_t, uint32_t, uint32_t, std::byte*) -> uint32_t {
      (current->*Method)();
      return 0;
    };
  };
  if (signature != wasm::Signature{}) return nullptr;
  if (name == "runtime.printErrorMessage") return serve.operator()<&Calculation::note_error>();
  if (name == "runtime.writeBufferMessage") return serve.operator()<&Calculation::log_text>();
  if (name == "runtime.showSharedRWMemory") return serve.operator()<&Calculation::log_value>();
  return nullptr;
}

std::uint32_t Calculation::call(std::uint32_t function, std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  current = this;
  try {
    return instance_.call(function, a, b, c);
  } catch (const wasm::Trapped& trapped) {
    throw explain(trapped.trap());
  }
}

Error Calculation::over_limit() const {
  return {ErrorKind::rejected, fmt::format("{} needs more memory than its limit of {}", setup_.program_name,
                                           format_bytes(setup_.memory_limit_bytes))};
}

Error Calculation::explain(Trap trap) {
  if (trap == Trap::memory_limit) return over_limit();
  if (trap == Trap::memory_refused) return environment_error("out of memory for " + setup_.program_name);
  if (exception_ == failed_assert && !program_->prints_messages()) note_error();
  std::string message = fmt::format("{} {}", setup_.program_name, describe(trap, exception_));
  if (!setup_.input_name.empty()) message += " on " + setup_.input_name;
  if (!error_trace_.empty()) message += ": " + printable(error_trace_);
  return {exception_ == failed_assert ? ErrorCode::unsatisfied_witness : ErrorCode::rejected, message};
}

U256 Calculation::buffer() const { return load<U256>(instance_.memory().subspan(buffer_start_)); }

std::string_view Calculation::read_message(MessageBuffer& characters) {
  std::size_t size = 0;
  for (; size < characters.size(); ++size) {
    characters[size] = static_cast<char>(instance_.call(program_->exports().message_character));
    if (characters[size] == 0) break;
  }
  return {characters.data(), size};
}

// The place that failed comes first, and then each of its callers.
void Calculation::note_error() {
  if (++error_lines_ > max_error_lines) return;
  MessageBuffer characters;
  const std::string_view line = read_message(characters);
  if (!error_trace_.empty()) error_trace_ += "; ";
  error_trace_ += line;
  if (error_lines_ == max_error_lines) error_trace_ += "; ...";
}

void Calculation::log_text() {
  if (setup_.log == nullptr) return;
  MessageBuffer characters;
  setup_.log->text(read_message(characters));
}

void Calculation::log_value() {
  if (setup_.log == nullptr || buffer_start_ + sizeof(U256) > memory_bytes()) return;
  setup_.log->value(buffer());
  if (!program_->prints_messages()) setup_.log->text("\n");
}

// The table of input signals follows the buffer.
std::span<const std::byte> Calculation::memory_from_signal_table() const {
  return instance_.memory().subspan(std::min<std::size_t>(buffer_start_ + element_bytes, memory_bytes()));
}

std::vector<InputWires> Calculation::input_wires() {
  const std::uint32_t function = program_->exports().signal_size;
  const auto size_by_program = [&](std::uint64_t hash) { return call(function, high(hash), low(hash)); };
  std::vector<InputWires> signals = function == wasm::no_function
                                        ? read_table_without_sizes(memory_from_signal_table(), inputs_)
                                        : read_signal_table(memory_from_signal_table(), size_by_program);
  if (!covers_all_inputs(signals, inputs_)) throw wasm::Unusable("its table of input signals is incomplete");
  return signals;
}

std::size_t Calculation::size_of(const InputSignal& signal) {
  const std::uint64_t hash = hash_of_name(signal.name);
  const std::uint32_t function = program_->exports().signal_size;
  if (function != wasm::no_function) return call(function, high(hash), low(hash));
  // A program from before circom 2.0.4 does not check sizes, and lets a signal that is too long overwrite the
  // next. Its table has no entry for an empty array.
  if (signal.count == 0) return 0;
  const std::vector<InputWires> signals = read_table_without_sizes(memory_from_signal_table(), inputs_);
  const auto found = std::ranges::find(signals, hash, &InputWires::name_hash);
  return found == signals.end() ? 0 : found->count;
}

void Calculation::check_counts(const std::vector<InputSignal>& signals) {
  const std::string& program = setup_.program_name;
  const std::string& input = setup_.input_name;
  std::size_t total = 0;
  for (const InputSignal& signal : signals) {
    total += signal.count;
    const std::size_t size = size_of(signal);
    if (size == signal.count) continue;
    if (size == 0) {
      throw bad_input(fmt::format("{} gives the signal {}, but {} has no such input", input,
                                  excerpt(signal.name), program));
    }
    throw bad_input(fmt::format("{} gives the signal {} {}, but {} expects {}", input, excerpt(signal.name),
                                format_count(signal.count, "value"), program, format_count(size)));
  }
  if (total != inputs_) {
    throw bad_input(
        fmt::format("{} gives {}, but {} expects {}", input, format_count(total, "value"), program,
                    format_count(inputs_)),
        total < inputs_ ? "an input signal is missing; the program does not record their names" : "");
  }
}

void Calculation::run(std::span<char> json) {
  const Mapping room = Mapping::zeroed(inputs_ * sizeof(U256));
  const std::span<U256> values = room.as<U256>();
  const std::vector<InputSignal> signals = read_input(json, setup_.input_name, curve_, values);
  check_counts(signals);
  call(program_->exports().init, 0);
  // The program evaluates the circuit when its last input is set.
  for (const InputSignal& signal : signals) {
    const std::uint64_t hash = hash_of_name(signal.name);
    for (std::uint32_t i = 0; i < signal.count; ++i) {
      std::memcpy(&instance_.memory()[buffer_start_], &values[signal.first + i], sizeof(U256));
      call(program_->exports().set_input, high(hash), low(hash), i);
    }
  }
}

U256 Calculation::ask_for_wire(std::uint32_t index) {
  call(program_->exports().witness, index);
  return buffer();
}

}  // namespace proofmill::circom
