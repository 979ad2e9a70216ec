#include "proofs/gkr/circuit.hpp"

#include <algorithm>
#include <array>

#include "base/parallel.hpp"

namespace proofmill::gkr {
namespace {

std::array<const GateList*, 5> lists_of(const Layer& layer) {
  return {&layer.products, &layer.sums, &layer.powers, &layer.constants, &layer.publics};
}

bool uses_coefficient_from(const Layer& layer, std::uint32_t least) {
  return std::ranges::any_of(lists_of(layer), [&](const GateList* list) {
    return std::ranges::any_of(list->coefficients, [&](std::uint32_t index) { return index >= least; });
  });
}

/// Raises each output's degree to that of its gates in `list`. With no `inputs`, every input has the degree
/// zero.
void raise_degrees(std::span<std::uint32_t> outputs, const GateList& list, unsigned exponent,
                   std::span<const std::uint32_t> inputs, std::uint32_t first_random) {
  const auto degree_of = [&](const Buffer<std::uint32_t>& column, std::uint32_t gate) -> std::uint64_t {
    return column.empty() || inputs.empty() ? 0 : inputs[column[gate]];
  };
  for (std::size_t row = 0; row + 1 < list.starts.size(); ++row) {
    for (std::uint32_t gate = list.starts[row]; gate < list.starts[row + 1]; ++gate) {
      const bool is_random = !list.coefficients.empty() && list.coefficients[gate] >= first_random;
      const std::uint64_t degree =
          exponent * degree_of(list.first, gate) + degree_of(list.second, gate) + (is_random ? 1 : 0);
      outputs[row] = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(degree, outputs[row], ~0U));
    }
  }
}

/// Follows each wire's degree through the layers, as if no terms cancelled.
std::uint32_t bound_random_degree(const Circuit& circuit) {
  std::vector<std::uint32_t> degrees;
  for (const Layer& layer : std::span(circuit.layers).subspan(circuit.first_random_layer)) {
    std::vector<std::uint32_t> next(std::size_t{1} << layer.log_outputs);
    for (const GateList* list : {&layer.products, &layer.sums, &layer.powers, &layer.constants})
      raise_degrees(next, *list, list == &layer.powers ? 5 : 1, degrees, circuit.fixed_coefficients());
    degrees = std::move(next);
  }
  return degrees.empty() ? 0 : std::ranges::max(degrees);
}

/// Collects the bytes that a circuit's digest is the hash of. An array enters as its length and its hash.
class Description {
 public:
  void add(std::uint64_t number) { append(std::as_bytes(std::span(&number, 1))); }

  void add(std::span<const std::byte> array) {
    add(array.size());
    if (array.empty()) return;
    const Hash hash = tree_hash(array);
    append(std::as_bytes(std::span(hash.word)));
  }

  [[nodiscard]] Hash hash() const { return sha256(bytes_); }

 private:
  void append(std::span<const std::byte> more) { bytes_.insert(bytes_.end(), more.begin(), more.end()); }

  Bytes bytes_;
};

}  // namespace

std::uint64_t Circuit::gate_count() const {
  std::uint64_t count = 0;
  for (const Layer& layer : layers) count += layer.gate_count();
  return count;
}

std::uint64_t Circuit::bytes() const {
  std::uint64_t total = coefficients.size() + layers.size() * sizeof(Layer);
  for (const Layer& layer : layers) {
    for (const GateList* list : lists_of(layer)) total += list->bytes();
  }
  return total;
}

void finalize(Circuit& circuit) {
  const auto random = std::ranges::find_if(circuit.layers, [&](const Layer& layer) {
    return circuit.random_coefficients > 0 && uses_coefficient_from(layer, circuit.fixed_coefficients());
  });
  circuit.first_random_layer = static_cast<std::uint32_t>(random - circuit.layers.begin());
  circuit.random_degree = bound_random_degree(circuit);

  Description description;
  // Proofs of version 1 and farms' journals hold digests with this zero, which stands for nothing.
  for (const std::uint64_t number : std::initializer_list<std::uint64_t>{
           static_cast<std::uint64_t>(circuit.field), circuit.layers.size(), circuit.inputs,
           circuit.public_inputs, 0, circuit.outputs, circuit.zero_outputs, circuit.random_coefficients}) {
    description.add(number);
  }
  description.add(circuit.coefficients);
  for (const Layer& layer : circuit.layers) {
    description.add(layer.log_inputs);
    description.add(layer.log_outputs);
    for (const GateList* list : lists_of(layer)) {
      for (const auto* column : {&list->starts, &list->first, &list->second, &list->coefficients}) {
        description.add(std::as_bytes(std::span(*column)));
      }
    }
  }
  circuit.digest = description.hash();
}

std::size_t instance_bytes(const Circuit& circuit, std::uint32_t private_values) {
  return (std::size_t{private_values} + circuit.public_inputs) * element_bytes(circuit.field);
}

Bytes public_values(const Circuit& circuit, const Instances& instances) {
  const std::size_t all = instance_bytes(circuit, instances.private_values);
  const std::size_t kept = instance_bytes(circuit, 0);
  Bytes values(instances.count * kept);
  parallel_for(kept == 0 ? 0 : instances.count, (1 << 18) / (kept + 1) + 1, [&](std::size_t n) {
    std::copy_n(&instances.bytes[(n + 1) * all - kept], kept, &values[n * kept]);
  });
  return values;
}

}  // namespace proofmill::gkr
