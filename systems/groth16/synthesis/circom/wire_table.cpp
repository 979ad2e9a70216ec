#include "systems/groth16/synthesis/circom/wire_table.hpp"

namespace proofmill::circom {

// It copies the signal to the shared buffer, and converts it there with Fr_toLongNormal.
std::optional<WireTable> find_wire_table(const wasm::Routine& get_witness, std::uint32_t copy) {
  using enum wasm::Op;
  constexpr std::uint32_t wire = 1;
  constexpr std::uint32_t address = 2;
  constexpr std::uint32_t stack = 3;
  constexpr std::uint32_t copy_to_conversion = 6;
  const std::vector<wasm::Step>& steps = get_witness.steps;
  if (steps.size() < 7) return std::nullopt;
  const std::uint64_t signal_numbers = steps[1].a.addend;
  const std::uint64_t signals = steps[4].a.addend;
  const wasm::Operand buffer{0, steps[6].a.addend};
  const std::vector<wasm::Step> expected{{shl, stack + 1, {wire}, {0, 2}},
                                         {move, stack, {stack + 1, signal_numbers}, {}, true},
                                         {load_u, stack, {stack}, {}, false, 0, 4},
                                         {mul, stack, {stack}, {0, element_bytes}},
                                         {move, address, {stack, signals}, {}, true},
                                         {argument, 0, {address}, {}, false, 1},
                                         {argument, 0, buffer, {}, false, 0},
                                         {call, 0, {}, {}, false, copy},
                                         {argument, 0, buffer, {}, false, 0},
                                         {call, 0, {}, {}, false, copy + copy_to_conversion},
                                         {label},
                                         {leave, 0, {}, {}, true}};
  if (steps != expected) return std::nullopt;
  return WireTable{static_cast<std::uint32_t>(signal_numbers), static_cast<std::uint32_t>(signals)};
}

}  // namespace proofmill::circom
