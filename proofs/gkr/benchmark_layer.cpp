#include "proofs/gkr/benchmark_layer.hpp"

#include <cstring>

#include "base/parallel.hpp"
#include "math/field/sampling.hpp"
#include "proofs/gkr/builder.hpp"
#include "proofs/gkr/fields.hpp"

namespace proofmill::gkr {
namespace {

constexpr std::size_t gates_per_task = std::size_t{1} << 16;

/// 0, 1, 2, …, or with a seed, random numbers below `size`.
Buffer<std::uint32_t> column(std::size_t size, std::optional<std::uint64_t> seed = {},
                             std::uint64_t stream = 0) {
  Buffer<std::uint32_t> values(size);
  parallel_ranges(size, gates_per_task, [&](std::size_t begin, std::size_t end) {
    SeededRandom random(seed.value_or(0), begin + stream);
    for (std::size_t i = begin; i < end; ++i)
      values[i] = static_cast<std::uint32_t>(seed ? random.below(size) : i);
  });
  return values;
}

/// A uniform integer below the modulus of the first argument's field.
U256 random_integer(M31 /*field*/, SeededRandom& random) { return U256{random.below(M31::modulus)}; }
U256 random_integer(Gf2 /*field*/, SeededRandom& random) { return U256{random.below(2)}; }
U256 random_integer(Bn254Fr /*field*/, SeededRandom& random) { return seeded_integer<Bn254Fr>(random); }

}  // namespace

Circuit make_benchmark_layer(FieldId field, unsigned log_size, std::optional<std::uint64_t> seed) {
  const std::uint32_t size = 1U << log_size;
  Circuit circuit{.field = field, .inputs = size, .outputs = size};
  circuit.layers.push_back({log_size,
                            log_size,
                            {column(size + 1), column(size, seed, 1), column(size, seed, 2)},
                            {column(size + 1), column(size, seed, 3)}});
  with_fields(field, [&]<class Base, class F>() {
    const Base one = Base::one();
    circuit.coefficients = Buffer<std::byte>::copy_of(std::as_bytes(std::span(&one, 1)));
  });
  finalize(circuit);
  return circuit;
}

Circuit make_idle_circuit(FieldId field, unsigned log_inputs) {
  U256 minus_one = modulus_of(field);
  minus_one.subtract(U256{1});
  CircuitBuilder builder(field);
  builder.take_inputs(1U << log_inputs);
  builder.add({GateKind::sum});
  builder.add({.kind = GateKind::sum, .coefficient = builder.fixed(minus_one)});
  builder.end_layer(1);
  return std::move(builder).finish(1, 1);
}

void fill_with_elements(FieldId field, std::span<std::byte> bytes, std::uint64_t seed) {
  with_fields(field, [&]<class Base, class F>() {
    using Coordinate = typename ElementTraits<Base>::Coordinate;
    parallel_ranges(bytes.size() / sizeof(Coordinate), gates_per_task,
                    [&](std::size_t begin, std::size_t end) {
                      SeededRandom random(seed, begin);
                      for (std::size_t i = begin; i < end; ++i) {
                        const U256 value = random_integer(Coordinate{}, random);
                        std::memcpy(bytes.data() + i * sizeof(Coordinate), value.limb, sizeof(Coordinate));
                      }
                    });
  });
}

}  // namespace proofmill::gkr
