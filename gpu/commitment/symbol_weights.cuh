#pragma once

// The weights by which a message gives the queried symbols of its codeword.
//
// Symbol j has the coefficient Π point(j >> b) at index k, over the set bits b of k. That is a product of one
// factor for the lower bits of k and one for the upper, so the sum over the queries is a product of two
// matrices.

#include "gpu/commitment/buffers.hpp"
#include "gpu/commitment/encoding.cuh"

namespace proofmill::commitment::card {
namespace {

template <class Field>
struct SymbolWeights {
  const std::uint32_t* positions;
  const Field* factors;
  const Twiddle<Field>* twiddles;
  Twiddle<Field> point_one;
  Field* matrices;  ///< For each query, its lower factors and then its upper ones.
  unsigned queries;
  SplitIndex split;
};

template <class Field>
__global__ void symbol_factors_kernel(SymbolWeights<Field> job) {
  const std::size_t query = thread_index() / job.split.factors();
  if (query >= job.queries) return;
  const auto place = static_cast<unsigned>(thread_index() % job.split.factors());
  const bool upper = place >= job.split.lower_count();
  unsigned index = upper ? place - job.split.lower_count() : place;
  unsigned point = job.positions[query] >> (upper ? job.split.lower_bits : 0);
  Field product = upper ? job.factors[query] : Field::one();
  for (; index != 0; index /= 2, point /= 2) {
    if (index % 2 == 0) continue;
    const Twiddle<Field> even = job.twiddles[point / 2];
    product = product * (point % 2 == 0 ? even : Domain<Field>::combine(even, job.point_one));
  }
  job.matrices[thread_index()] = product;
}

inline constexpr unsigned thread_weights = 4;

template <class Field>
__global__ void add_symbol_weights_kernel(SymbolWeights<Field> job, Field* weights) {
  const std::size_t lower = thread_index() % job.split.lower_count();
  const std::size_t upper = (thread_index() >> job.split.lower_bits) * thread_weights;
  if (upper >> job.split.upper_bits != 0) return;
  ProductSum<Field> sums[thread_weights];
  const Field* factors = job.matrices;
  for (unsigned query = 0; query < job.queries; ++query, factors += job.split.factors()) {
    PM_UNROLL
    for (unsigned i = 0; i < thread_weights; ++i)
      sums[i].add(Field(factors[job.split.lower_count() + upper + i]), Field(factors[lower]));
  }
  PM_UNROLL
  for (unsigned i = 0; i < thread_weights; ++i) {
    Field& weight = weights[(upper + i) << job.split.lower_bits | lower];
    weight = weight + sums[i].total();
  }
}

template <class Field>
void add_weights_of_symbols(Queue& queue, const SymbolWeights<Field>& job, Field* weights) {
  launch(queue, symbol_factors_kernel<Field>, {blocks_for(std::size_t{job.queries} * job.split.factors())},
         job);
  launch(queue, add_symbol_weights_kernel<Field>,
         {blocks_for((std::size_t{job.split.lower_count()} << job.split.upper_bits) / thread_weights)}, job,
         weights);
}

}  // namespace
}  // namespace proofmill::commitment::card
