#include "proofs/gkr/inputs/opening.hpp"

#include "proofs/commitment/cpu_device.hpp"
#include "proofs/commitment/ligerito.hpp"
#include "proofs/commitment/ring_switch.hpp"
#include "proofs/gkr/code_of.hpp"

namespace proofmill::gkr {
namespace {

using commitment::eq_table;
using commitment::Extension;
using commitment::extension_degree;
using commitment::inner_product;

/// Each claim's point, over the index of a value in the padded level.
template <class F>
std::vector<std::vector<F>> whole_points(const InputPlan& plan, const InputPoints<F>& points) {
  std::vector<std::vector<F>> whole;
  for (const std::vector<F>* wires : {&points.left, &points.right}) {
    if (wires->empty()) continue;
    std::vector<F>& point = whole.emplace_back(points.instances);
    point.insert(point.end(), wires->begin(), wires->end());
    point.resize(plan.variables());
  }
  return whole;
}

}  // namespace

// The first fold needs only each row's sums over the columns, so the host does it. Its tables have an entry
// for each row, coordinate u and claim: the row's t_u of the ring switch, and Φ(the row's eq weight · basis
// element u).
template <class F>
Bytes prove_input_opening(InputOpener<F>& opener, const InputPlan& plan, const Hash& state,
                          const InputPoints<F>& points) {
  using Code = CodeOf<F>;
  constexpr unsigned degree = extension_degree<F>;
  const commitment::Level& first_level = plan.plan.levels.front();
  const std::size_t rows = first_level.rows;
  const auto claims = whole_points(plan, points);
  commitment::ProofWriter proof(opener.device());
  proof.absorb(std::as_bytes(std::span(state.word)));

  Buffer<F> values(claims.size() * degree * rows);
  Buffer<F> weights(values.size());
  std::vector<std::vector<F>> row_weights;
  for (std::size_t claim = 0; claim < claims.size(); ++claim) {
    const std::span point(claims[claim]);
    const std::vector<F> sums = opener.sum_columns(claim, point.last(plan.log_columns()));
    row_weights.push_back(eq_table(point.subspan(plan.log_degree, first_level.row_variables)));
    std::vector<F> sent(degree);
    for (std::size_t row = 0; row < rows; ++row) {
      const auto square = commitment::transposed(std::span(sums).subspan(row * degree, degree));
      for (unsigned u = 0; u < degree; ++u) {
        sent[u] = sent[u] + sums[row * degree + u] * row_weights[claim][row];
        values[(claim * degree + u) * rows + row] = square[u];
      }
    }
    proof.send(sent);
  }

  const auto factors = commitment::draw_switch_factors<Code>(proof, claims.size() == 2 ? 1 : 0);
  parallel_for(weights.size(), 1024, [&](std::size_t i) {
    const std::size_t claim = i / rows / degree;
    const F element = row_weights[claim][i % rows] * Extension<F>::basis(i / rows % degree);
    weights[i] = commitment::map_coordinates(&factors[claim * degree], element);
  });
  commitment::CpuDevice<Code> tables;
  tables.set_tables(std::move(values), std::move(weights));
  std::vector<F> folding;
  for (const F& row_factor : eq_table<F>(commitment::prove_first_fold<Code>(proof, plan.plan, tables))) {
    for (unsigned v = 0; v < degree; ++v) folding.push_back(row_factor * Extension<F>::basis(v));
  }
  opener.fold_columns(folding, tables.weights());
  commitment::prove_after_first_fold<Code>(proof, plan.plan, opener.device());
  return proof.finish();
}

template <class F>
void verify_input_opening(std::span<const std::byte> opening, const InputPlan& plan,
                          const commitment::Digest& root, const Hash& state, const InputPoints<F>& points,
                          const F& mix, const F& value) {
  using Code = CodeOf<F>;
  constexpr unsigned degree = extension_degree<F>;
  const auto claims = whole_points(plan, points);
  commitment::ProofReader proof(opening);
  proof.absorb(std::as_bytes(std::span(state.word)));

  F combined{};
  std::vector<F> switched;
  for (const std::vector<F>& point : claims) {
    const std::vector<F> sent = commitment::receive_elements<Code>(proof, degree);
    const F at_point = inner_product<F>(sent, eq_table(std::span(point).first(plan.log_degree)));
    combined = combined + (switched.empty() ? at_point : at_point * mix);
    std::ranges::copy(commitment::transposed<F>(sent), std::back_inserter(switched));
  }
  if (!(combined == value)) throw commitment::invalid_proof("it does not end in the committed inputs");

  const auto factors = commitment::draw_switch_factors<Code>(proof, claims.size() == 2 ? 1 : 0);
  const auto weights_at = [&](std::span<const F> t) {
    F sum{};
    for (std::size_t claim = 0; claim < claims.size(); ++claim) {
      sum = sum + commitment::switched_weights_at(std::span(factors).subspan(claim * degree),
                                                  std::span(claims[claim]).subspan(plan.log_degree), t);
    }
    return sum;
  };
  commitment::verify_opening<Code>(proof, plan.plan, root, inner_product<F>(switched, factors), weights_at);
  proof.finish();
}

#define PM_INSTANTIATE_OPENING(F)                                                                            \
  template Bytes prove_input_opening(InputOpener<F>&, const InputPlan&, const Hash&, const InputPoints<F>&); \
  template void verify_input_opening(std::span<const std::byte>, const InputPlan&,                           \
                                     const commitment::Digest&, const Hash&, const InputPoints<F>&,          \
                                     const F&, const F&);
PM_INSTANTIATE_OPENING(M31Quartic)
PM_INSTANTIATE_OPENING(Bn254Fr)
PM_INSTANTIATE_OPENING(binary::Gf128)
#undef PM_INSTANTIATE_OPENING

}  // namespace proofmill::gkr
