#include "proofs/groth16/sparse/reference.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "math/ntt/roots.hpp"
#include "proofs/groth16/dictionary.hpp"
#include "proofs/groth16/ranked_witness.hpp"

namespace proofmill::groth16 {
namespace {

constexpr std::size_t rows_per_task = std::size_t{1} << 16;

/// A dictionary that many threads fill. Each task keeps the places that it has seen, and so seldom locks.
template <class Fr>
class SharedDictionary {
 public:
  using Seen = std::map<U256, std::uint32_t>;

  std::uint32_t place(const U256& plain, Seen& seen) {
    const auto [found, is_new] = seen.try_emplace(plain);
    if (is_new) {
      const std::scoped_lock lock(mutex_);
      found->second = builder_.place(plain);
    }
    return found->second;
  }

  [[nodiscard]] Buffer<Coefficient> finish() const { return builder_.finish(); }

 private:
  std::mutex mutex_;
  DictionaryBuilder<Fr> builder_;
};

template <class Fr>
U256 row_value(const Matrix& matrix, std::size_t row, const WitnessView& witness) {
  return sum_terms<Fr>(matrix.terms.data(), matrix.row_start[row], matrix.row_start[row + 1], 1,
                       matrix.dictionary.data(), witness)
      .raw;
}

struct CountedPair {
  U256 a, b;
  unsigned count;
};

/// `pairs` is scratch. Zeros win a tie, because they add no term to a matrix.
template <class Fr>
CountedPair commonest_pair(const Circuit& circuit, std::size_t row, std::span<const WitnessView> samples,
                           std::vector<CountedPair>& pairs) {
  pairs.assign(1, {});
  for (const WitnessView& sample : samples) {
    const U256 a = row_value<Fr>(circuit.a, row, sample);
    const U256 b = row_value<Fr>(circuit.b, row, sample);
    const auto same =
        std::ranges::find_if(pairs, [&](const auto& pair) { return pair.a == a && pair.b == b; });
    if (same == pairs.end()) {
      pairs.push_back({a, b, 1});
    } else {
      ++same->count;
    }
  }
  const CountedPair& best = *std::ranges::max_element(pairs, {}, &CountedPair::count);
  return best.count > 1 ? best : pairs.front();
}

template <class Fr>
Reference choose_for_field(const Circuit& circuit, std::span<const WitnessView> samples,
                           const std::stop_token& stop) {
  const std::size_t rows = circuit.shape.domain();
  Reference reference{{Buffer<std::uint32_t>(rows), {}}, {Buffer<std::uint32_t>(rows), {}}};
  SharedDictionary<Fr> dictionary;
  parallel_ranges(rows, rows_per_task, [&](std::size_t begin, std::size_t end) {
    if (stop.stop_requested()) throw environment_error("the choice of a reference was stopped");
    typename SharedDictionary<Fr>::Seen seen;
    std::vector<CountedPair> pairs;
    // Neighbouring constraints read neighbouring wires, so their order keeps the samples in the cache.
    for (std::size_t constraint = begin; constraint < end; ++constraint) {
      const std::size_t row = reverse_bits(constraint, circuit.shape.log_domain);
      const CountedPair pair = commonest_pair<Fr>(circuit, row, samples, pairs);
      if (!pair.a.is_zero()) reference.a.places[row] = 1 + dictionary.place(pair.a, seen);
      if (!pair.b.is_zero()) reference.b.places[row] = 1 + dictionary.place(pair.b, seen);
    }
  });
  for (ReferenceVector* vector : {&reference.a, &reference.b}) {
    if (std::ranges::all_of(vector->places, [](std::uint32_t place) { return place == 0; })) {
      vector->places = {};
    } else {
      vector->values = dictionary.finish();
    }
  }
  return reference;
}

template <class Fr>
Matrix subtract_for_field(const Matrix& matrix, const ReferenceVector& reference) {
  const std::size_t rows = matrix.row_start.size() - 1;
  const auto terms_of = [&](std::size_t row) {
    return std::span(matrix.terms)
        .subspan(matrix.row_start[row], matrix.row_start[row + 1] - matrix.row_start[row]);
  };
  SharedDictionary<Fr> dictionary;
  std::vector<std::uint32_t> new_place;
  for (typename SharedDictionary<Fr>::Seen seen; const Coefficient& coefficient : matrix.dictionary)
    new_place.push_back(dictionary.place(coefficient.plain, seen));

  // Each row's terms on wire 0 become one, or none if they cancel the reference.
  Matrix result{Buffer<std::uint32_t>(rows + 1), {}, {}};
  Buffer<std::uint32_t> constants(rows);  // 1 + the place in the dictionary, or 0 for none.
  parallel_ranges(rows, rows_per_task, [&](std::size_t begin, std::size_t end) {
    typename SharedDictionary<Fr>::Seen seen;
    for (std::size_t row = begin; row < end; ++row) {
      Fr constant = -Fr{reference.at(row).plain};
      std::uint32_t length = 0;
      for (const Term& term : terms_of(row)) {
        if (term.wire == 0) constant += Fr{matrix.dictionary[term.coefficient].plain};
        length += static_cast<std::uint32_t>(term.wire != 0);
      }
      if (!constant.is_zero()) constants[row] = 1 + dictionary.place(constant.raw, seen);
      result.row_start[row + 1] = length + (constant.is_zero() ? 0 : 1);
    }
  });
  std::size_t total = 0;
  for (std::uint32_t& start : result.row_start) start = static_cast<std::uint32_t>(total += start);
  if (total > Matrix::max_terms) throw bad_input("the circuit has too many terms for its key's sparse form");

  result.terms = Buffer<Term>(total);
  parallel_for(rows, rows_per_task, [&](std::size_t row) {
    std::uint32_t next = result.row_start[row];
    if (constants[row] != 0) result.terms[next++] = {0, constants[row] - 1};
    for (const Term& term : terms_of(row)) {
      if (term.wire != 0) result.terms[next++] = {term.wire, new_place[term.coefficient]};
    }
  });
  result.dictionary = dictionary.finish();
  return result;
}

}  // namespace

Reference choose_reference(const Circuit& circuit, std::span<const PackedWitness> samples,
                           const std::stop_token& stop) {
  std::vector<RankedWitness> ranked;
  std::vector<WitnessView> views;
  for (const PackedWitness& sample : samples) {
    require_fit(circuit.shape, sample.wires());
    views.push_back(ranked.emplace_back(sample).view());
  }
  return with_curve(circuit.shape.curve, [&]<class Curve>(Curve) {
    return choose_for_field<typename Curve::Fr>(circuit, views, stop);
  });
}

Reference reference_of_zeros(const Circuit& circuit, const std::stop_token& stop) {
  const auto read_zeros = [](std::size_t first, std::span<U256> values) {
    std::ranges::fill(values, U256{});
    if (first == 0) values[0] = U256{1};
  };
  const PackedWitness zeros(circuit.shape.wires, read_zeros, allocate_pageable);
  return choose_reference(circuit, std::array{zeros, zeros}, stop);  // A pair counts only if it repeats.
}

Matrix subtract_reference(CurveId curve, Matrix matrix, const ReferenceVector& reference) {
  if (reference.is_zero()) return matrix;
  return with_curve(
      curve, [&]<class Curve>(Curve) { return subtract_for_field<typename Curve::Fr>(matrix, reference); });
}

double h_nonzero_share(const Circuit& sparse, const PackedWitness& witness) {
  require_fit(sparse.shape, witness.wires());
  const RankedWitness ranked(witness);
  const WitnessView view = ranked.view();
  std::atomic<std::size_t> nonzero = 0;
  with_curve(sparse.shape.curve, [&]<class Curve>(Curve) {
    using Fr = typename Curve::Fr;
    parallel_ranges(sparse.shape.domain(), rows_per_task, [&](std::size_t begin, std::size_t end) {
      std::size_t count = 0;
      for (std::size_t row = begin; row < end; ++row) {
        if (!row_value<Fr>(sparse.a, row, view).is_zero() || !row_value<Fr>(sparse.b, row, view).is_zero())
          ++count;
      }
      nonzero += count;
    });
  });
  return static_cast<double>(nonzero) / static_cast<double>(sparse.shape.domain());
}

}  // namespace proofmill::groth16
