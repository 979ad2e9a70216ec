#include "systems/groth16/synthesis/circom/loaded_program.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "systems/groth16/synthesis/circom/calculation.hpp"
#include "systems/groth16/synthesis/circom/field_library.hpp"

namespace proofmill::circom {
namespace {

using wasm::Op;
using wasm::Signature;
using wasm::Unusable;

/// wabt's validator writes about 4 bytes for each byte of code, and its vector grows by doubling.
constexpr std::uint64_t validation_factor = 12;

Exports find_exports(const wasm::Module& module) {
  const auto find = [&](const std::string& name, const Signature& signature) {
    const auto found = module.exported_functions.find(name);
    if (found == module.exported_functions.end()) throw Unusable("it has no function " + name);
    if (module.signature(found->second) != signature) throw Unusable("its " + name + " has the wrong type");
    return found->second;
  };
  const bool knows_sizes = module.exported_functions.contains("getInputSignalSize");
  return {find("getSharedRWMemoryStart", {"", "i"}),
          find("getRawPrime", {}),
          find("getFieldNumLen32", {"", "i"}),
          find("getWitnessSize", {"", "i"}),
          find("getInputSize", {"", "i"}),
          find("init", {"i"}),
          find("setInputSignal", {"iii"}),
          find("getWitness", {"i"}),
          find("getMessageChar", {"", "i"}),
          knows_sizes ? find("getInputSignalSize", {"ii", "i"}) : wasm::no_function};
}

}  // namespace

LoadedProgram::LoadedProgram(Mapping file)
    : file_(std::move(file)),
      module_(wasm::read_module(file_.bytes())),
      exports_(find_exports(module_)),
      native_copy_(replace_field_library(module_)),
      copy_runs_(module_, native_copy_) {
  bind_imports();
  std::uint64_t longest_steps = 0;
  std::uint64_t body_bytes = 0;
  const auto routine_of = [&](std::uint32_t function) {
    wasm::Routine routine = wasm::lower(module_, function);
    measure(function, routine);
    if (function == exports_.witness) wire_table_ = find_wire_table(routine, native_copy_);
    longest_steps = std::max<std::uint64_t>(longest_steps, routine.steps.size());
    copy_runs_.merge(routine);
    return routine;
  };
  if (std::getenv("PROOFMILL_INTERPRET") == nullptr) code_ = wasm::compile(module_, routine_of);
  is_compiled_ = code_ != nullptr;
  if (!is_compiled_) {
    frame_bytes_ = 0;
    code_ = wasm::interpret(module_, routine_of);
  }
  for (const wasm::Function& function : module_.functions) body_bytes += function.body.size();
  loading_bytes_ = file_.bytes().size() + std::max(validation_factor * body_bytes,
                                                   2 * (code_->bytes() + longest_steps * sizeof(wasm::Step)));
}

void LoadedProgram::bind_imports() {
  for (wasm::Function& import : std::span(module_.functions).first(module_.imports)) {
    import.host = Calculation::imported(import.import_name, module_.types[import.type]);
    if (import.host == nullptr) throw Unusable("it imports " + excerpt(import.import_name));
    prints_messages_ |= import.import_name == "runtime.printErrorMessage";
  }
}

// Adds up the functions' frame sizes. In circom's output only the frame allocator grows the memory. It comes
// before the templates and functions, each of which starts by calling it with a constant size.
void LoadedProgram::measure(std::uint32_t function, const wasm::Routine& routine) {
  const wasm::Step* previous = nullptr;
  for (const wasm::Step& step : routine.steps) {
    if (step.op == Op::memory_grow) frame_allocator_ = function;
    if (step.op == Op::call && step.number == frame_allocator_ && previous != nullptr) {
      frame_bytes_ += static_cast<std::uint32_t>(previous->a.addend);
    }
    previous = &step;
  }
}

}  // namespace proofmill::circom
