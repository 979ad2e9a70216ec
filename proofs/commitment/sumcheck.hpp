#pragma once

// The rounds of a sumcheck of an inner product, on both sides.

#include <algorithm>
#include <numeric>
#include <vector>

#include "proofs/commitment/code.hpp"
#include "proofs/commitment/transcript.hpp"

namespace proofmill::commitment {

template <Code C>
[[nodiscard]] std::vector<typename C::Field> draw_elements(Transcript& transcript, std::size_t count) {
  std::vector<typename C::Field> elements(count);
  for (auto& element : elements) element = C::sample(transcript.draw());
  return elements;
}

template <Code C>
[[nodiscard]] std::vector<typename C::Field> receive_elements(ProofReader& proof, std::size_t count) {
  auto elements = proof.receive<typename C::Field>(count);
  if (!std::ranges::all_of(elements, C::is_canonical))
    throw invalid_proof("it holds a number that is not in the field");
  return elements;
}

/// Gives the challenges.
template <Code C>
std::vector<typename C::Field> prove_product_rounds(ProofWriter& proof,
                                                    ProductTables<typename C::Field>& tables, unsigned rounds,
                                                    unsigned grinding_bits) {
  std::vector<typename C::Field> point;
  for (unsigned round = 0; round < rounds; ++round) {
    proof.send(tables.product_round());
    proof.grind(grinding_bits);
    point.push_back(C::sample(proof.draw()));
    tables.bind_product(point.back());
  }
  return point;
}

/// Gives the challenges, and turns the claim into one about the tables that are bound to them.
template <Code C>
std::vector<typename C::Field> verify_product_rounds(ProofReader& proof, typename C::Field& claim,
                                                     unsigned rounds, unsigned grinding_bits) {
  std::vector<typename C::Field> point;
  for (unsigned round = 0; round < rounds; ++round) {
    const auto message = receive_elements<C>(proof, 2);
    const auto& constant = message[0];
    const auto& square = message[1];
    proof.grind(grinding_bits);
    const auto& x = point.emplace_back(C::sample(proof.draw()));
    const auto linear = claim - constant - constant - square;
    claim = constant + x * (linear + x * square);
  }
  return point;
}

/// eq(point, i) for every i. Coordinate b of the point goes with bit b of i.
template <class Field>
[[nodiscard]] std::vector<Field> eq_table(std::span<const Field> point) {
  std::vector<Field> table{Field::one()};
  for (const Field& coordinate : point) {
    for (std::size_t i = 0, size = table.size(); i < size; ++i) {
      table.push_back(table[i] * coordinate);
      table[i] = table[i] - table.back();
    }
  }
  return table;
}

/// `b` may be longer than `a`.
template <class Field>
[[nodiscard]] Field inner_product(std::span<const Field> a, std::span<const Field> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), Field{});
}

/// A table's multilinear extension. Entries past the table's end are zero.
template <Code C>
[[nodiscard]] typename C::Field evaluate(std::vector<typename C::Field> table,
                                         std::span<const typename C::Field> point) {
  table.resize(std::size_t{1} << point.size());
  std::span rest(table);
  for (const auto& coordinate : point) {
    C::bind(rest.first(rest.size() / 2), rest, coordinate);
    rest = rest.first(rest.size() / 2);
  }
  return table[0];
}

}  // namespace proofmill::commitment
