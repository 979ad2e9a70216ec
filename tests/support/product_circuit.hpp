#pragma once

#include <array>
#include <utility>
#include <vector>

#include "math/field/sampling.hpp"
#include "proofs/groth16/matrix_builder.hpp"
#include "proofs/groth16/query_points.hpp"
#include "proofs/groth16/setup.hpp"
#include "proofs/groth16/sparse/reference.hpp"

namespace proofmill::test {

/// A seeded circuit. Constraint i makes one new wire, the product of two sums of earlier
/// wires and constants. Most sums are of one input bit, so that their rows have few likely values.
template <class Curve>
class ProductCircuit {
  using Fr = typename Curve::Fr;
  using Sum = std::vector<std::pair<std::uint32_t, Fr>>;
  static constexpr std::uint32_t inputs = 9;  // The constant, two public signals and six more bits.
  static constexpr CurveId curve = Curve::is_bn ? CurveId::bn254 : CurveId::bls12_381;

 public:
  ProductCircuit(std::uint32_t constraints, std::uint64_t seed, groth16::Form form = groth16::Form::bellman)
      : form_(form) {
    SeededRandom random(seed);
    const std::array coefficients{Fr::one(), -Fr::one(), Fr::from_u64(2), seeded_element<Fr>(random)};
    const auto draw_sum = [&](std::uint32_t wires) {
      Sum sum;
      const bool is_long = random.chance(0.1);
      for (std::uint64_t left = is_long ? 40 : random.below(3); left > 0; --left) {
        sum.emplace_back(random.chance(0.3) ? 0 : random.below(is_long ? wires : inputs),
                         coefficients[random.below(coefficients.size())]);
      }
      return sum;
    };
    for (std::uint32_t i = 0; i < constraints; ++i) {
      a_.push_back(draw_sum(inputs + i));
      b_.push_back(draw_sum(inputs + i));
    }
  }

  [[nodiscard]] groth16::AnyKey key() const {
    const unsigned log_domain = groth16::log_domain_for(curve, a_.size(), 2);
    const auto matrix = [&](std::vector<Sum> rows) {
      return groth16::build_matrix(log_domain, groth16::DictionaryBuilder<Fr>(), [&](const auto& add) {
        for (std::size_t row = 0; row < rows.size(); ++row) {
          for (const auto& [wire, coefficient] : rows[row]) add(row, wire, coefficient.to_plain());
        }
      });
    };
    std::vector<Sum> a = a_;
    for (std::uint32_t wire = 0; wire < 3; ++wire) a.push_back({{wire, Fr::one()}});
    std::vector<Sum> c;
    c.reserve(a_.size());
    for (std::uint32_t i = 0; i < a_.size(); ++i) c.push_back({{inputs + i, Fr::one()}});
    const groth16::Shape shape{curve, form_, inputs + static_cast<std::uint32_t>(a_.size()), 2, log_domain};
    return groth16::make_seeded_key({shape, matrix(a), matrix(b_), matrix(c)}, 1);
  }

  /// Its inputs are bits, or else full-size values that no sample has.
  [[nodiscard]] std::vector<U256> values(std::uint64_t seed, bool bits = true) const {
    SeededRandom random(seed, 1);
    std::vector<U256> wires{{1}};
    while (wires.size() < inputs) wires.push_back(bits ? U256{random.below(2)} : seeded_integer<Fr>(random));
    const auto evaluate = [&](const Sum& sum) {
      Fr total{};
      for (const auto& [wire, coefficient] : sum) total += Fr::from_plain(wires[wire]) * coefficient;
      return total;
    };
    for (std::size_t i = 0; i < a_.size(); ++i)
      wires.push_back((evaluate(a_[i]) * evaluate(b_[i])).to_plain());
    return wires;
  }

  [[nodiscard]] PackedWitness witness(std::uint64_t seed, bool bits = true) const {
    return {values(seed, bits), allocate_pageable};
  }

  [[nodiscard]] groth16::Reference reference(const std::vector<std::uint64_t>& seeds) const {
    std::vector<PackedWitness> samples;
    samples.reserve(seeds.size());
    for (const std::uint64_t seed : seeds) samples.push_back(witness(seed));
    return groth16::choose_reference(typed(key()).circuit, samples);
  }

  static groth16::ProvingKey<Curve> typed(groth16::AnyKey key) {
    return std::get<groth16::ProvingKey<Curve>>(std::move(key.key));
  }

 private:
  groth16::Form form_;
  std::vector<Sum> a_, b_;
};

template <class Curve>
groth16::ProvingKey<Curve> with_h_and_l_as_points(groth16::AnyKey key) {
  auto typed = ProductCircuit<Curve>::typed(std::move(key));
  for (auto* query : {&typed.h, &typed.l})
    *query = {GeneratorTable<typename Curve::G1>(query->size()).multiply(query->logarithms), {}};
  return typed;
}

}  // namespace proofmill::test
