// D is the operator x·d/dx on a polynomial's values over the domain, and products are by element. With H for
// the key's points and (a₀, b₀) for the reference, the sparse key has
//
//   in place of H:  E = (the inverse transform of H)/n
//   added to L:     A′ᵀ·P(b₀) + Bᵀ·P(a₀) − Cᵀ·DᵀE,  where P(x) = Dᵀ(x·E) + (Dx)·E
//   as matrices:    A′ and B′, whose products with a witness are a − a₀ and b − b₀
//
// A key in snarkjs's form has its H changed to bellman's basis first. It has no C, and c is a·b. So its
// sparse form also has the points Q = −DᵀE, and P(x) has the further term x·Q.
//
// Vectors of values are in bit-reversed order, and vectors of coefficients in natural order.

#include "proofs/groth16/sparse/sparse_key.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/assert.hpp"
#include "base/parallel.hpp"
#include "proofs/groth16/sparse/logarithm_vectors.hpp"
#include "proofs/groth16/sparse/point_vectors.hpp"

namespace proofmill::groth16 {
namespace {

constexpr std::size_t swaps_per_task = std::size_t{1} << 14;

/// Moves element i to partner(i), for a permutation that is its own inverse.
template <class Element, class Partner>
void swap_with_partners(std::span<Element> values, const Partner& partner) {
  parallel_for(values.size(), swaps_per_task, [&](std::size_t i) {
    if (const std::size_t other = partner(i); i < other) std::swap(values[i], values[other]);
  });
}

/// `Vectors` is PointVectors or LogarithmVectors.
template <class Curve, class Vectors>
class SparseConversion {
  using Fr = typename Curve::Fr;
  using Element = typename Vectors::Element;

 public:
  SparseConversion(const Shape& shape, const Vectors& vectors, const Ntt<Fr>& ntt)
      : vectors_(vectors),
        ntt_(ntt),
        log_n_(shape.log_domain),
        per_n_(Fr::from_u64(shape.domain()).inverse()),
        odd_root_(root_of_unity<Fr>(root_generator(shape.form), shape.log_domain + 1)) {}

  /// `h` and `l` are the key's own two queries.
  void convert(ProvingKey<Curve>& key, Buffer<Element>& h, Buffer<Element>& l, const Reference& reference,
               const SparseStages<Curve>& stages) const {
    Circuit& circuit = key.circuit;
    const Shape shape = circuit.shape;
    WireSet all_wires(shape.wires, [](std::size_t) { return true; });
    if (stages.done == 0 && key.l_wires != all_wires) {
      l = all_wires.gather([&](std::size_t wire) {
        return key.l_wires.contains(wire) ? l[key.l_wires.place(wire)] : Element{};
      });
    }
    key.l_wires = std::move(all_wires);
    const auto run_stage = [&](unsigned number, const auto& work) {
      if (number <= stages.done) return;
      work();
      if (stages.on_stage) stages.on_stage(number, key);
    };

    const bool has_c = shape.form == Form::bellman;
    const std::size_t n = shape.domain();
    Buffer<Element> rows(n);
    run_stage(1, [&] {
      if (!has_c) return change_to_bellman_basis(h);
      make_q(rows, h);
      vectors_.add_columns(l, circuit.c, rows);
    });
    circuit.c = {};

    // Until the end, `h` has all of E and then all of Q.
    run_stage(2, [&] {
      if (!has_c) make_q(rows, h);
      vectors_.scale(h, h, [&](std::size_t) { return per_n_ * per_n_; });
      transposed_inverse(h);
      if (!has_c) h = tabulate(2 * n, [&](std::size_t i) { return i < n ? h[i] : rows[i - n]; });
    });

    if (!reference.a.is_zero()) {
      run_stage(3, [&] {
        cross_term(rows, h, reference.a);
        vectors_.add_columns(l, circuit.b, rows);
      });
    }
    circuit.a = subtract_reference(shape.curve, std::move(circuit.a), reference.a);
    circuit.b = subtract_reference(shape.curve, std::move(circuit.b), reference.b);
    if (!reference.b.is_zero()) {
      cross_term(rows, h, reference.b);
      vectors_.add_columns(l, circuit.a, rows);
    }
    rows = {};
    if (!has_c) h = tabulate(2 * n, [&](std::size_t i) { return h[i % 2 * n + i / 2]; });
    circuit.shape.form = sparse_form_of(shape.form);
  }

 private:
  static Buffer<Element> tabulate(std::size_t size, const auto& element_at) {
    Buffer<Element> values(size);
    parallel_for(size, swaps_per_task, [&](std::size_t i) { values[i] = element_at(i); });
    return values;
  }

  /// snarkjs's scalars are −2 times the quotient's values on the odd roots.
  void change_to_bellman_basis(std::span<Element> h) const {
    transposed_forward(h);
    vectors_.scale(h, h, [&](std::size_t k) { return -power(odd_root_, k).doubled(); });
  }

  /// out = −DᵀE, from H in bellman's basis.
  void make_q(std::span<Element> out, std::span<const Element> h) const {
    vectors_.scale(out, h, [per_n2 = per_n_ * per_n_](std::size_t k) { return -(Fr::from_u64(k) * per_n2); });
    transposed_inverse(out);
  }

  void reverse_order(std::span<Element> values) const {
    swap_with_partners(values, [&](std::size_t i) { return reverse_bits(i, log_n_); });
  }

  /// The transpose of Ntt::inverse, which is the forward transform with its input's indices negated.
  void transposed_inverse(std::span<Element> values) const {
    swap_with_partners(values, [&](std::size_t k) { return (values.size() - k) % values.size(); });
    vectors_.transform(values);
  }

  /// The transpose of Ntt::forward.
  void transposed_forward(std::span<Element> values) const {
    reverse_order(values);
    vectors_.transform(values);
    reverse_order(values);
  }

  /// out = P(x).
  void cross_term(std::span<Element> out, std::span<const Element> e_and_q, const ReferenceVector& x) const {
    const auto e = e_and_q.first(out.size());
    const auto x_at = [&](std::size_t row) { return Fr{x.at(row).montgomery}; };
    const auto index_per_n = [&](std::size_t k) { return Fr::from_u64(k) * per_n_; };
    vectors_.scale(out, e, x_at);
    transposed_forward(out);
    vectors_.scale(out, out, index_per_n);
    transposed_inverse(out);

    Buffer<Fr> derivative(out.size());
    parallel_for(out.size(), swaps_per_task, [&](std::size_t row) { derivative[row] = x_at(row); });
    ntt_.inverse(derivative, Coset::roots);
    parallel_for(out.size(), swaps_per_task, [&](std::size_t k) { derivative[k] *= index_per_n(k); });
    ntt_.forward(derivative, Coset::roots);
    vectors_.add_scaled(out, e, [&](std::size_t row) { return derivative[row]; });
    if (e_and_q.size() > e.size()) vectors_.add_scaled(out, e_and_q.last(e.size()), x_at);
  }

  const Vectors& vectors_;
  const Ntt<Fr>& ntt_;
  unsigned log_n_;
  Fr per_n_;
  Fr odd_root_;
};

/// How many butterflies each stage of `convert` asks for, taking A′ to have as many terms as A.
std::array<std::size_t, 4> count_butterflies(const Circuit& circuit, const Reference& reference) {
  const std::size_t n = circuit.shape.domain();
  const std::size_t transform = n / 2 * circuit.shape.log_domain;
  const std::size_t q_points = circuit.shape.form == Form::snarkjs ? n : 0;
  const auto cross_term = [&](const ReferenceVector& x, const Matrix& matrix) {
    return x.is_zero() ? 0 : 2 * transform + 3 * n + q_points + matrix.terms.size();
  };
  return {transform + n + circuit.c.terms.size(), (q_points > 0 ? 2 : 1) * (transform + n),
          cross_term(reference.a, circuit.b), cross_term(reference.b, circuit.a)};
}

}  // namespace

std::size_t h_size_after(const Shape& shape, unsigned stages_done) {
  return (shape.form == Form::snarkjs && stages_done >= 2 ? 2 : 1) * shape.domain();
}

std::uint64_t estimate_butterflies(const Shape& shape, std::uint64_t terms) {
  const unsigned for_q = shape.form == Form::snarkjs ? shape.log_domain / 2 + 3 : 0;
  return shape.domain() * (3 * shape.log_domain + 8 + for_q) + terms;
}

// A row has a point in `rows`, half a twiddle in each of two tables, a scalar of the derivative, and two
// places in the reference. The terms of one matrix are sorted by wire, in 12 bytes each, with a counter for
// each wire. L is copied once if it lacks some wires, before `rows` exists. E and Q are copied once together.
std::uint64_t conversion_bytes(const Shape& shape, std::uint64_t terms) {
  constexpr std::uint64_t point_bytes = sizeof(Affine<Bls12G1>);
  constexpr std::uint64_t row_bytes = (sizeof(GlvScalar) + sizeof(U256)) / 2 + sizeof(U256) + 8;
  const std::uint64_t for_q = shape.form == Form::snarkjs ? 2 * shape.domain() : 0;
  return (std::max<std::uint64_t>(shape.domain(), shape.wires) + for_q) * point_bytes +
         shape.domain() * row_bytes + 12 * terms + 4 * std::uint64_t{shape.wires};
}

template <class Curve>
ProvingKey<Curve> make_sparse_key(ProvingKey<Curve> key, const Reference& reference,
                                  ButterflyDevice<Curve>& device,
                                  const std::function<void(double)>& on_progress,
                                  const SparseStages<Curve>& stages) {
  const Shape shape = key.circuit.shape;
  PM_ASSERT(!is_sparse(shape.form) && !key.share && key.h.points.size() == h_size_after(shape, stages.done));
  const auto counts = count_butterflies(key.circuit, reference);
  PM_ASSERT(stages.done < counts.size());
  const auto total = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  std::size_t done = std::reduce(counts.begin(), counts.begin() + stages.done);
  const PointVectors<Curve> vectors(shape, device, [&](std::size_t count) {
    done += count;
    on_progress(std::min(1.0, static_cast<double>(done) / total));
  });
  const Ntt<typename Curve::Fr> ntt(root_generator(shape.form), shape.log_domain);
  SparseConversion<Curve, PointVectors<Curve>>(shape, vectors, ntt)
      .convert(key, key.h.points, key.l.points, reference, stages);
  return key;
}

AnyKey make_sparse_test_key(AnyKey key, const Reference& reference) {
  std::visit(
      [&]<class Curve>(ProvingKey<Curve>& typed) {
        const Shape shape = typed.circuit.shape;
        PM_ASSERT(!is_sparse(shape.form) && !typed.share && typed.h.logarithms.size() == shape.domain());
        const Ntt<typename Curve::Fr> ntt(root_generator(shape.form), shape.log_domain);
        const LogarithmVectors<Curve> vectors(ntt);
        SparseConversion<Curve, LogarithmVectors<Curve>>(shape, vectors, ntt)
            .convert(typed, typed.h.logarithms, typed.l.logarithms, reference, {});
      },
      key.key);
  return key;
}

#define PM_INSTANTIATE(Curve)                                                                              \
  template ProvingKey<Curve> make_sparse_key(ProvingKey<Curve>, const Reference&, ButterflyDevice<Curve>&, \
                                             const std::function<void(double)>&,                           \
                                             const SparseStages<Curve>&);
PM_FOR_EACH_CURVE(PM_INSTANTIATE)
#undef PM_INSTANTIATE

}  // namespace proofmill::groth16
