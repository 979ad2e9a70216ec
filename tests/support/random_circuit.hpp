#pragma once

#include "base/random.hpp"
#include "proofs/gkr/benchmark_layer.hpp"
#include "proofs/gkr/builder.hpp"
#include "proofs/gkr/cpu/prover.hpp"
#include "proofs/gkr/expander/cursor.hpp"
#include "proofs/gkr/part.hpp"

namespace proofmill::test {

inline constexpr std::array gkr_fields{gkr::FieldId::m31, gkr::FieldId::bn254, gkr::FieldId::gf2};
inline constexpr std::array gkr_table_fields{gkr::FieldId::table_cubic, gkr::FieldId::table_m31,
                                             gkr::FieldId::table_bn254};

/// Takes small circuits down the paths of large ones.
inline constexpr gkr::Tuning tight_tuning{
    .log_whole_eq = 2, .long_row = 3, .log_block_work = 5, .log_round_blocks = 1};

struct CircuitShape {
  gkr::FieldId field = gkr::FieldId::m31;
  std::uint64_t seed = 1;
  std::uint32_t instances = 1;
  unsigned layers = 4;
  std::uint32_t max_width = 40;
  std::optional<unsigned> random_layer;  ///< The one layer with random coefficients.
};

/// A seeded circuit with every kind of gate and of layer, and inputs that satisfy it. Its first output must
/// be zero. Its gates are kept in a plain list, which a test may change before `build`.
struct RandomCircuit {
  struct Level {
    std::uint32_t width;
    std::vector<gkr::Gate> gates;  ///< Their coefficients index `values`, unless they are random.
  };

  static constexpr std::uint32_t publics = 2;

  explicit RandomCircuit(const CircuitShape& chosen) : shape(chosen), random_(chosen.seed) {
    U256 minus_one = gkr::modulus_of(shape.field);
    minus_one.subtract(U256{1});
    values = {U256{1}, minus_one, U256{0}, U256{2}, U256{random_.below(1U << 30)}};
    if (shape.field == gkr::FieldId::gf2) values.resize(3);
    inputs = pick_width();
    for (unsigned layer = 0; layer < shape.layers; ++layer) add_level(layer);
    witness.resize(std::size_t{shape.instances} * (inputs + publics) * gkr::element_bytes(shape.field));
    gkr::fill_with_elements(shape.field, witness, shape.seed);
  }

  [[nodiscard]] gkr::Circuit build() const {
    gkr::CircuitBuilder builder(shape.field, publics);
    builder.take_inputs(inputs);
    for (const Level& level : levels) {
      for (gkr::Gate gate : level.gates) {
        if (gate.coefficient != gkr::coefficient_random)
          gate.coefficient = builder.fixed(values[gate.coefficient]);
        builder.add(gate);
      }
      builder.end_layer(level.width);
    }
    return std::move(builder).finish(levels.back().width, 1);
  }

  [[nodiscard]] std::shared_ptr<const gkr::Circuit> shared() const {
    return std::make_shared<gkr::Circuit>(build());
  }

  [[nodiscard]] gkr::Instances instances() const { return {witness, shape.instances, inputs}; }

  CircuitShape shape;
  std::vector<U256> values;
  std::uint32_t inputs = 0;
  std::vector<Level> levels;
  Bytes witness;

 private:
  std::uint32_t below(std::size_t bound) { return static_cast<std::uint32_t>(random_.below(bound)); }
  std::uint32_t pick_width() { return 2 + below(shape.max_width - 1); }

  void add_level(unsigned layer) {
    using enum gkr::GateKind;
    const std::vector<std::vector<gkr::GateKind>> mixes{{product, sum, constant},
                                                        {sum, constant, public_input},
                                                        {product, sum, power, public_input},
                                                        {power, sum},
                                                        {product}};
    const auto& kinds = mixes[(layer + shape.seed) % mixes.size()];
    const std::uint32_t before = levels.empty() ? inputs : levels.back().width;
    Level level{pick_width(), {{sum, 0, 1, 0, 0}, {sum, 0, 1, 0, 1}}};
    // A quarter of all wires fall on the same one, to make long rows.
    const auto wire = [&](std::uint32_t bound) { return random_.chance(0.25) ? bound - 1 : below(bound); };
    for (std::uint32_t i = 0; i < 3 * level.width; ++i) {
      gkr::GateKind kind = kinds[below(kinds.size())];
      if (kind == power && shape.field == gkr::FieldId::gf2) kind = sum;
      gkr::Gate gate{kind, 1 + wire(level.width - 1), wire(kind == public_input ? publics : before),
                     wire(before)};
      if (kind != public_input && kinds.size() > 1) gate.coefficient = below(values.size());
      if (kind != public_input && layer == shape.random_layer && i % 3 == 0) {
        gate.coefficient = gkr::coefficient_random;
      }
      level.gates.push_back(gate);
    }
    levels.push_back(std::move(level));
  }

  SeededRandom random_;
};

/// A varied shape for each seed.
inline CircuitShape seeded_shape(gkr::FieldId field, std::uint64_t seed) {
  constexpr std::array<std::uint32_t, 6> instances{1, 2, 5, 16, 33, 1};
  CircuitShape shape{field, seed, instances[seed % instances.size()], 2 + static_cast<unsigned>(seed % 4)};
  if (shape.instances == 1) shape.max_width = 300;
  if (seed % 3 != 0) shape.random_layer = static_cast<unsigned>(seed / 2 % shape.layers);
  return shape;
}

/// What a verifier reads from a public file.
struct PublicInputs {
  PublicInputs(const gkr::Circuit& circuit, const gkr::Instances& whole)
      : bytes(gkr::public_values(circuit, whole)), count(whole.count) {}

  [[nodiscard]] gkr::Instances instances() const { return {bytes, count, 0, true}; }

  Bytes bytes;
  std::uint64_t count;
};

inline Bytes prove_part(gkr::PartProver& prover, const gkr::Circuit& circuit,
                        const gkr::Instances& instances) {
  Bytes part(gkr::part_size(circuit, instances.count).max_bytes());
  const gkr::PartOutcome outcome = prover.prove(instances, part);
  if (outcome.unsatisfied) throw Error(ErrorKind::rejected, "not satisfied");
  part.resize(outcome.bytes);
  return part;
}

inline Bytes prove_on_cpu(const std::shared_ptr<const gkr::Circuit>& circuit,
                          const gkr::Instances& instances) {
  return prove_part(*gkr::make_cpu_prover(circuit), *circuit, instances);
}

}  // namespace proofmill::test
