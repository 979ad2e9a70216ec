#include "proofs/groth16/key_audit.hpp"

#include <fmt/core.h>

#include "base/random.hpp"
#include "math/msm/msm.hpp"
#include "math/pairing/pairing.hpp"
#include "proofs/groth16/query_points.hpp"

namespace proofmill::groth16 {
namespace {

std::vector<bool> touched_wires(const Matrix& matrix, std::uint32_t wires) {
  std::vector<bool> touched(wires);
  for (const Term& term : matrix.terms) touched[term.wire] = true;
  return touched;
}

template <class Group>
bool has_point(const WireSet& set, const QueryPoints<Group>& query, std::size_t wire) {
  return set.contains(wire) && !query.get()[set.place(wire)].is_infinity();
}

/// Whether two points are the same multiple of their groups' generators.
template <class Curve>
bool same_logarithm(const Affine<typename Curve::G1>& p, const Affine<typename Curve::G2>& q) {
  return Pairing<Curve>::pair(p, Curve::G2::generator()) == Pairing<Curve>::pair(Curve::G1::generator(), q);
}

template <class Curve>
std::optional<std::string> audit(const ProvingKey<Curve>& key) {
  if (!same_logarithm<Curve>(key.beta_g1, key.verifying.beta)) return "its two forms of beta disagree";
  if (!same_logarithm<Curve>(key.delta_g1, key.verifying.delta)) return "its two forms of delta disagree";

  const Shape& shape = key.circuit.shape;
  const QueryPoints a(key.a);
  const QueryPoints b_g1(key.b_g1);
  const QueryPoints b_g2(key.b_g2);
  const QueryPoints l(key.l);
  const QueryPoints h(key.h);
  const std::vector<bool> in_a = touched_wires(key.circuit.a, shape.wires);
  const std::vector<bool> in_b = touched_wires(key.circuit.b, shape.wires);
  // With τ = 1, as before any contribution, a query has a point only for the first constraint's wires.
  const bool trivial_ceremony = std::ranges::all_of(h.get(), &Affine<typename Curve::G1>::is_infinity) &&
                                key.verifying.alpha == Curve::G1::generator();
  if (trivial_ceremony) return std::nullopt;

  for (std::size_t wire = 0; wire < shape.wires; ++wire) {
    const char* query = nullptr;
    if (wire > shape.public_signals && (in_a[wire] || in_b[wire]) && !has_point(key.l_wires, l, wire))
      query = "C";
    if (in_b[wire] != has_point(key.b_wires, b_g2, wire)) query = "B2";
    if (in_b[wire] != has_point(key.b_wires, b_g1, wire)) query = "B1";
    if (in_a[wire] != has_point(key.a_wires, a, wire)) query = "A";
    if (query != nullptr)
      return fmt::format("its {} points and its matrices disagree at wire {}", query, wire);
  }
  const std::size_t h_points = shape.domain() - (shape.form == Form::bellman ? 1 : 0);
  if (std::ranges::any_of(h.get().first(h_points), &Affine<typename Curve::G1>::is_infinity)) {
    return "some of its H points are blank";
  }

  SeededRandom random(0);
  Buffer<U256> weights(key.b_wires.size());
  for (U256& weight : weights) weight = {random.next()};
  if (!same_logarithm<Curve>(msm(b_g1.get(), weights).to_affine(), msm(b_g2.get(), weights).to_affine())) {
    return "its B1 and B2 points disagree";
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> audit_key(const AnyKey& key) {
  return std::visit([](const auto& typed) { return audit(typed); }, key.key);
}

}  // namespace proofmill::groth16
