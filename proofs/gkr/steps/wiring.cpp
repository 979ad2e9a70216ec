#include "proofs/gkr/steps/wiring.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/parallel.hpp"
#include "proofs/gkr/part.hpp"
#include "proofs/gkr/steps/workspace.hpp"

namespace proofmill::gkr {
namespace {

using Column = Buffer<std::uint32_t>;

constexpr std::size_t grain = std::size_t{1} << 16;

/// Regroups the gates into rows by the column `key`. In the result, `first` is a gate's old row and `second`
/// is its entry in `other`. The order within a row depends on thread timing, but no sum depends on that
/// order.
GateList regroup(const GateList& list, const Column& key, const Column& other, unsigned log_rows) {
  if (list.empty()) return {};
  GateList result{Column((std::size_t{1} << log_rows) + 1), Column(list.size()), Column(other.size()),
                  Column(list.coefficients.size())};
  const auto cursor = [&](std::size_t gate) { return std::atomic_ref(result.starts[key[gate]]); };
  parallel_for(list.size(), grain,
               [&](std::size_t gate) { cursor(gate).fetch_add(1, std::memory_order_relaxed); });
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  parallel_for(list.starts.size() - 1, grain, [&](std::size_t row) {
    for (std::uint32_t gate = list.starts[row]; gate < list.starts[row + 1]; ++gate) {
      const std::uint32_t place = cursor(gate).fetch_sub(1, std::memory_order_relaxed) - 1;
      result.first[place] = static_cast<std::uint32_t>(row);
      if (!other.empty()) result.second[place] = other[gate];
      if (!list.coefficients.empty()) result.coefficients[place] = list.coefficients[gate];
    }
  });
  return result;
}

std::vector<std::uint32_t> long_rows(std::initializer_list<const GateList*> lists, std::uint32_t limit) {
  std::vector<std::uint32_t> rows;
  for (const GateList* list : lists) {
    for (std::uint32_t row = 0; row + 1 < list->starts.size(); ++row) {
      if (list->starts[row + 1] - list->starts[row] > limit) rows.push_back(row);
    }
  }
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return rows;
}

}  // namespace

// Slots are numbered in the order of their wires, so a fold reads the level from front to back.
Wiring::Nonlinear::Nonlinear(const Layer& layer) {
  if (layer.is_linear()) return;
  std::vector<std::uint32_t> slots(std::size_t{1} << layer.log_inputs);
  for (const Column* column : {&layer.products.first, &layer.products.second, &layer.powers.first}) {
    for (const std::uint32_t wire : *column) slots[wire] = 1;
  }
  for (std::uint32_t wire = 0; wire < slots.size(); ++wire) {
    if (std::exchange(slots[wire], static_cast<std::uint32_t>(wires.size())) != 0) wires.push_back(wire);
  }
  for (const GateList* list : {&layer.products, &layer.powers}) {
    for (std::uint32_t gate = 0, row = 0; gate < list->size(); ++gate) {
      while (list->starts[row + 1] <= gate) ++row;
      outputs.push_back(row);
      coefficients.push_back(list->coefficients.empty() ? 0 : list->coefficients[gate]);
      first_slots.push_back(slots[list->first[gate]]);
      if (!list->second.empty()) second_slots.push_back(slots[list->second[gate]]);
    }
  }
}

Wiring::Wiring(const Circuit& circuit, const Tuning& tuning)
    : circuit_(&circuit), layers_(circuit.layers.size()) {
  const bool has_many_instances = max_part_instances(circuit) > 1;
  parallel_for(layers_.size(), 1, [&](std::size_t i) {
    const Layer& layer = circuit.layers[i];
    const GateList& products = layer.products;
    Regrouped& own = layers_[i];
    own.products_by_left = regroup(products, products.first, products.second, layer.log_inputs);
    own.products_by_right = regroup(products, products.second, products.first, layer.log_inputs);
    own.sums_by_input = regroup(layer.sums, layer.sums.first, {}, layer.log_inputs);
    own.powers_by_input = regroup(layer.powers, layer.powers.first, {}, layer.log_inputs);
    own.long_outputs =
        long_rows({&products, &layer.sums, &layer.powers, &layer.constants, &layer.publics}, tuning.long_row);
    own.long_lefts =
        long_rows({&own.products_by_left, &own.sums_by_input, &own.powers_by_input}, tuning.long_row);
    own.long_rights = long_rows({&own.products_by_right}, tuning.long_row);
    if (has_many_instances) own.nonlinear = Nonlinear(layer);
  });
}

std::vector<LayerView> Wiring::views(const Placer& place) const {
  const auto column = [&](std::span<const std::uint32_t> values) {
    return values.empty() ? nullptr : static_cast<const std::uint32_t*>(place(std::as_bytes(values)));
  };
  const auto gates = [&](const GateList& list) {
    return Gates{column(list.starts), column(list.first), column(list.second), column(list.coefficients)};
  };
  const auto rows = [&](const std::vector<std::uint32_t>& list) {
    return LongRows{column(list), static_cast<std::uint32_t>(list.size())};
  };

  const auto nonlinear = [&](const Nonlinear& own) {
    const auto size = [](const std::vector<std::uint32_t>& list) {
      return static_cast<std::uint32_t>(list.size());
    };
    return NonlinearGates{column(own.wires),       column(own.outputs),      column(own.coefficients),
                          column(own.first_slots), column(own.second_slots), size(own.wires),
                          size(own.second_slots),  size(own.outputs)};
  };

  std::vector<LayerView> views;
  views.reserve(layers_.size());
  const std::vector<LevelOffsets> offsets = level_offsets(*circuit_);
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = circuit_->layers[i];
    const Regrouped& own = layers_[i];
    const bool is_last = i + 1 == layers_.size();
    views.push_back({gates(layer.products), gates(layer.sums), gates(layer.powers), gates(layer.constants),
                     gates(layer.publics), gates(own.products_by_left), gates(own.sums_by_input),
                     gates(own.powers_by_input), gates(own.products_by_right), rows(own.long_outputs),
                     rows(own.long_lefts), rows(own.long_rights), nonlinear(own.nonlinear), layer.log_inputs,
                     layer.log_outputs, offsets[i], i >= circuit_->first_random_layer, is_last,
                     !is_last && !circuit_->layers[i + 1].products.empty()});
  }
  for (std::size_t i = views.size() - 1; i > 0; --i) {
    const Layer& above = circuit_->layers[i];
    views[i - 1].first_message = views[i].first_message + message_count(above, 0);
    views[i - 1].first_message_step =
        views[i].first_message_step + message_count(above, 1) - message_count(above, 0);
  }
  return views;
}

std::uint64_t Wiring::bytes_for(const Circuit& circuit) {
  // A product has four numbers in Nonlinear, and up to two slots. Growing vectors may take twice that.
  const std::uint64_t nonlinear_gate_bytes = max_part_instances(circuit) > 1 ? 2 * 6 * 4 : 0;
  std::uint64_t total = 0;
  for (const Layer& layer : circuit.layers) {
    total += sizeof(Regrouped) + sizeof(LayerView) +
             nonlinear_gate_bytes * (std::uint64_t{layer.products.size()} + layer.powers.size());
    for (const GateList* list : {&layer.products, &layer.products, &layer.sums, &layer.powers}) {
      if (list->empty()) continue;
      total += list->bytes() - 4 * list->starts.size() + (std::uint64_t{4} << layer.log_inputs) + 4;
    }
  }
  return total;
}

}  // namespace proofmill::gkr
