// The wires lie in layers. The first is free, and each later wire is the product of two sums of earlier ones,
// so a layer can be computed in parallel. A row's first terms in A and B sweep the layer before, which gives
// every wire outside the last layer a point in both queries.

#include <memory>

#include "math/field/sampling.hpp"
#include "proofs/groth16/generated/generated.hpp"
#include "proofs/groth16/generated/rows.hpp"

namespace proofmill::groth16 {
namespace {

constexpr std::uint64_t layers = 1024;
constexpr std::uint32_t random_coefficients = 254;

template <class Fr>
GeneratedCircuit generate(CurveId curve, Form form, std::uint64_t constraints, std::uint64_t seed) {
  const unsigned log_domain = log_domain_for(curve, constraints, dense_public_signals);
  const std::uint64_t width = constraints / layers + 2;
  const Shape shape{curve, form, static_cast<std::uint32_t>(1 + width + constraints), dense_public_signals,
                    log_domain};

  SeededRandom random(seed, constraints);
  DictionaryBuilder<Fr> dictionary;
  for (std::uint32_t i = 0; i < random_coefficients; ++i) dictionary.place(seeded_integer<Fr>(random));
  const Shuffle sweep_a(width, random.next());
  const Shuffle sweep_b(width, random.next());

  const auto row_of = [&](std::uint64_t constraint) {
    SeededRandom draw(seed, constraint);
    const auto layer_before = static_cast<std::uint32_t>(1 + constraint / width * width);
    const auto earlier_term = [&] {
      const auto wire = static_cast<std::uint32_t>(draw.below(layer_before + width));
      return Term{wire, static_cast<std::uint32_t>(minus_one + 1 + draw.below(random_coefficients))};
    };
    GeneratedRow row{};
    row.terms[0] = {Term{layer_before + sweep_a(constraint), plus_one}, earlier_term()};
    row.terms[1] = {Term{layer_before + sweep_b(constraint), plus_one}, earlier_term()};
    row.terms[2] = {Term{static_cast<std::uint32_t>(1 + width + constraint), plus_one}};
    return row;
  };

  const auto values = std::make_shared<Buffer<Fr>>(shape.wires);
  Buffer<Fr>& wires = *values;
  wires[0] = Fr::one();
  for (std::uint64_t wire = 1; wire <= width; ++wire) wires[wire] = seeded_element<Fr>(random);
  const Buffer<Coefficient> coefficients = dictionary.finish();
  const auto sum = [&](const auto& terms) {
    return wires[terms[0].wire] + wires[terms[1].wire] * Fr{coefficients[terms[1].coefficient].montgomery};
  };
  for (std::uint64_t first = 0; first < constraints; first += width) {
    parallel_for(std::min(width, constraints - first), 256, [&](std::size_t i) {
      const GeneratedRow row = row_of(first + i);
      wires[row.terms[2][0].wire] = sum(row.terms[0]) * sum(row.terms[1]);
    });
  }

  const auto lengths_of = [](std::uint64_t /*constraint*/) { return RowLengths{2, 2, 1}; };
  return {assemble_rows(shape, constraints, dictionary, lengths_of, row_of), constraints,
          [values](std::size_t first, std::span<U256> out) {
            for (std::size_t i = 0; i < out.size(); ++i) out[i] = (*values)[first + i].to_plain();
          }};
}

}  // namespace

GeneratedCircuit generate_dense(CurveId curve, Form form, std::uint64_t constraints, std::uint64_t seed) {
  return with_curve(curve, [&]<class Curve>(Curve) {
    return generate<typename Curve::Fr>(curve, form, constraints, seed);
  });
}

}  // namespace proofmill::groth16
