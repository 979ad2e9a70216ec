#include "proofs/gkr/proof/version_1.hpp"

#include <fmt/core.h>

#include <cstring>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "proofs/gkr/proof/proof_file.hpp"
#include "proofs/gkr/steps/rows.hpp"
#include "proofs/gkr/transcript.hpp"

namespace proofmill::gkr {
namespace {

/// The state from which that version drew a part's random coefficients.
Hash old_transcript(const Circuit& circuit, const Instances& part) {
  const struct {
    char protocol[16];
    Hash circuit;
    std::uint64_t instances;
    std::uint64_t private_values;
  } opening{"proofmill gkr 1", circuit.digest, part.count, part.private_values};
  return absorbed<HostPlatform>(sha256(std::as_bytes(std::span(&opening, 1))), tree_hash(part.bytes));
}

/// The fixed coefficients, and then the random ones.
template <class Base, class Value>
std::vector<Value> draw_coefficients(const Circuit& circuit, const Hash& state) {
  std::vector<Value> coefficients;
  for (const Base& fixed :
       std::span(reinterpret_cast<const Base*>(circuit.coefficients.data()), circuit.fixed_coefficients()))
    coefficients.push_back(lift<Value>(fixed));
  for (std::uint32_t i = 0; i < circuit.random_coefficients; ++i)
    coefficients.push_back(drawn<Value, HostPlatform>(state, i));
  return coefficients;
}

template <class Base, class Value>
std::vector<Value> read_values(std::span<const std::byte> bytes) {
  std::vector<Value> values(bytes.size() / sizeof(Base));
  for (std::size_t i = 0; i < values.size(); ++i) {
    Base stored{};
    std::memcpy(&stored, &bytes[i * sizeof(Base)], sizeof(Base));
    values[i] = lift<Value>(from_stored(stored));
  }
  return values;
}

Gates gates_of(const GateList& list) {
  const auto column = [](const Buffer<std::uint32_t>& values) {
    return values.empty() ? nullptr : values.data();
  };
  return {column(list.starts), column(list.first), column(list.second), column(list.coefficients)};
}

template <class Base, class Value>
std::vector<Value> evaluate_instance(const Circuit& circuit, const Instances& one,
                                     const std::vector<Value>& coefficients) {
  const std::size_t private_bytes = one.private_values * sizeof(Base);
  std::vector<Value> publics = read_values<Base, Value>(one.bytes.subspan(private_bytes));
  std::vector<Value> level = read_values<Base, Value>(one.bytes.first(private_bytes));
  for (const Layer& layer : circuit.layers) {
    level.resize(std::size_t{1} << layer.log_inputs);
    const Evaluation<Value> step{{},
                                 gates_of(layer.products),
                                 gates_of(layer.sums),
                                 gates_of(layer.powers),
                                 gates_of(layer.constants),
                                 gates_of(layer.publics),
                                 coefficients.data(),
                                 level.data(),
                                 publics.data()};
    std::vector<Value> next(std::size_t{1} << layer.log_outputs);
    for (std::uint32_t row = 0; row < next.size(); ++row) next[row] = step.template sum<OneLane>(row, 0, {});
    level = std::move(next);
  }
  level.resize(circuit.outputs);
  std::ranges::transform(level, level.begin(), to_stored<Value>);
  return level;
}

/// Throws `rejected` for an instance whose outputs differ.
template <class Base, class Value>
void compare_outputs(const Circuit& circuit, const Instances& instances, const PartView& part) {
  const Instances own = instances.slice(part.first_instance, part.instances);
  const std::vector<Value> coefficients =
      draw_coefficients<Base, Value>(circuit, old_transcript(circuit, own));
  // The author of a witness could search for coefficients that hide a failed assertion, but not for these.
  Hash secret{};
  secure_random(std::as_writable_bytes(std::span(secret.word)));
  const std::vector<Value> fresh = draw_coefficients<Base, Value>(circuit, secret);
  const auto is_satisfied = [&](const std::vector<Value>& outputs) {
    return std::ranges::all_of(std::span(outputs).first(circuit.zero_outputs), &Value::is_zero);
  };
  const std::size_t stored_bytes = part.outputs.size() / part.instances;
  parallel_for(part.instances, (1 << 16) / (circuit.gate_count() + 1) + 1, [&](std::size_t n) {
    const std::vector<Value> outputs = evaluate_instance<Base, Value>(circuit, own.slice(n, 1), coefficients);
    const auto stored = std::as_bytes(std::span(outputs).subspan(circuit.zero_outputs));
    if (!is_satisfied(outputs) ||
        (circuit.random_coefficients > 0 &&
         !is_satisfied(evaluate_instance<Base, Value>(circuit, own.slice(n, 1), fresh))) ||
        !std::ranges::equal(stored, part.outputs.subspan(n * stored_bytes, stored_bytes))) {
      throw Error(ErrorKind::rejected,
                  fmt::format("instance {} does not give its outputs", part.first_instance + n));
    }
  });
}

}  // namespace

std::size_t version_1_output_bytes(const Circuit& circuit) {
  return circuit.field == FieldId::m31 && circuit.random_coefficients > 0 ? sizeof(M31Cubic)
                                                                          : element_bytes(circuit.field);
}

std::optional<std::string> find_version_1_fault(const Circuit& circuit, const Instances& instances,
                                                std::span<const std::byte> file) {
  if (circuit.field == FieldId::gf2) return "version 1 has no proofs over GF(2)";
  const auto over_m31 =
      circuit.random_coefficients > 0 ? compare_outputs<M31, M31Cubic> : compare_outputs<M31, M31>;
  const auto compare = circuit.field == FieldId::m31 ? over_m31 : compare_outputs<Bn254Fr, Bn254Fr>;
  try {
    for (const PartView& part : read_parts(circuit, instances.count, file)) compare(circuit, instances, part);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::rejected) throw;
    return error.what();
  }
  return std::nullopt;
}

}  // namespace proofmill::gkr
