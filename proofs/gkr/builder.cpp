#include "proofs/gkr/builder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "proofs/gkr/fields.hpp"

namespace proofmill::gkr {
namespace {

/// Random coefficients are numbered after the fixed ones, whose count is known only in `finish`. Until then
/// this bit marks their numbers.
constexpr Coefficient random_mark = 0x80000000;

unsigned log_width(std::uint32_t width) {
  return std::max(min_log_width, static_cast<unsigned>(std::countr_zero(std::bit_ceil(width))));
}

/// Groups gates into rows by their output. The counting sort is stable and runs on one thread, so the
/// circuit's digest is reproducible.
GateList in_rows(const std::vector<Gate>& gates, unsigned log_rows) {
  if (gates.empty()) return {};
  const auto column = [&](bool used) { return Buffer<std::uint32_t>(used ? gates.size() : 0); };
  const GateKind kind = gates.front().kind;
  const auto is_scaled = [](const Gate& gate) { return gate.coefficient != coefficient_one; };
  GateList list{Buffer<std::uint32_t>((std::size_t{1} << log_rows) + 1), column(kind != GateKind::constant),
                column(kind == GateKind::product), column(std::ranges::any_of(gates, is_scaled))};
  for (const Gate& gate : gates) ++list.starts[gate.output];
  std::partial_sum(list.starts.begin(), list.starts.end(), list.starts.begin());
  for (std::size_t i = gates.size(); i-- > 0;) {
    const std::uint32_t place = --list.starts[gates[i].output];
    if (!list.first.empty()) list.first[place] = gates[i].first;
    if (!list.second.empty()) list.second[place] = gates[i].second;
    if (!list.coefficients.empty()) list.coefficients[place] = gates[i].coefficient;
  }
  return list;
}

}  // namespace

CircuitBuilder::CircuitBuilder(FieldId field, std::uint32_t public_inputs)
    : circuit_{.field = field, .public_inputs = public_inputs}, fixed_{{U256{1}, coefficient_one}} {}

Coefficient CircuitBuilder::fixed(const U256& value) {
  return fixed_.try_emplace(value, static_cast<Coefficient>(fixed_.size())).first->second;
}

void CircuitBuilder::add(Gate gate) {
  if (gate.coefficient == coefficient_random) gate.coefficient = random_mark | circuit_.random_coefficients++;
  pending_.at(static_cast<std::size_t>(gate.kind)).push_back(gate);
}

void CircuitBuilder::end_layer(std::uint32_t width) {
  written_ = 0;
  const auto take = [&](GateKind kind) {
    const std::vector<Gate> gates = std::exchange(pending_.at(static_cast<std::size_t>(kind)), {});
    for (const Gate& gate : gates) written_ = std::max(written_, gate.output + 1);
    return in_rows(gates, log_width(width));
  };
  const unsigned log_inputs =
      circuit_.layers.empty() ? log_width(circuit_.inputs) : circuit_.layers.back().log_outputs;
  circuit_.layers.push_back({log_inputs, log_width(width), take(GateKind::product), take(GateKind::sum),
                             take(GateKind::power), take(GateKind::constant), take(GateKind::public_input)});
}

Circuit CircuitBuilder::finish(std::uint32_t outputs, std::uint32_t zero_outputs) && {
  circuit_.outputs = std::max(outputs, written_);
  circuit_.zero_outputs = zero_outputs;
  with_fields(circuit_.field, [&]<class Base, class F>() {
    circuit_.coefficients = Buffer<std::byte>(fixed_.size() * sizeof(Base));
    for (const auto& [value, index] : fixed_) {
      Base element{};
      std::memcpy(static_cast<void*>(&element), value.limb, sizeof(Base));
      reinterpret_cast<Base*>(circuit_.coefficients.data())[index] = from_stored(element);
    }
  });
  for (Layer& layer : circuit_.layers) {
    for (GateList* list : {&layer.products, &layer.sums, &layer.powers, &layer.constants}) {
      for (Coefficient& index : list->coefficients) {
        if (index >= random_mark) index = index - random_mark + static_cast<Coefficient>(fixed_.size());
      }
    }
  }
  finalize(circuit_);
  return std::move(circuit_);
}

}  // namespace proofmill::gkr
