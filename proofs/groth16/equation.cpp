#include "proofs/groth16/equation.hpp"

#include "math/msm/msm.hpp"

namespace proofmill::groth16 {

template <class Curve>
Equation<Curve>::Equation(const VerifyingKey<Curve>& key)
    : inputs_(key.inputs),
      alpha_(key.alpha),
      beta_(E::prepare(key.beta)),
      gamma_(E::prepare(key.gamma)),
      delta_(E::prepare(key.delta)),
      alpha_beta_(E::pair(key.alpha, key.beta)) {}

template <class Curve>
bool Equation<Curve>::holds(const PreparedClaim<Curve>& claim) const {
  auto inputs = combine_inputs(claim.signals);
  inputs += inputs_[0];
  const typename E::Term terms[] = {{claim.a, &claim.b}, {-inputs.to_affine(), &gamma_}, {-claim.c, &delta_}};
  return E::final_exponentiation(E::miller_loop(terms)) == alpha_beta_;
}

template <class Curve>
auto Equation<Curve>::opposite_terms(const WeightedSums& sums) const -> std::array<typename E::Term, 3> {
  const auto inputs = multiply(inputs_[0], sums.weights) + combine_inputs(sums.signals);
  return {{{-multiply(alpha_, sums.weights).to_affine(), &beta_},
           {-inputs.to_affine(), &gamma_},
           {-sums.c.to_affine(), &delta_}}};
}

template <class Curve>
Xyzz<typename Curve::G1> Equation<Curve>::combine_inputs(std::span<const U256> signals) const {
  // Below this many, the bucket method's fixed cost exceeds that of separate multiplications.
  constexpr std::size_t bucket_method_from = 12;
  if (signals.size() >= bucket_method_from) return msm(std::span(inputs_).subspan(1), signals);
  Xyzz<typename Curve::G1> sum{};
  for (std::size_t i = 0; i < signals.size(); ++i) sum += multiply(inputs_[i + 1], signals[i]);
  return sum;
}

template class Equation<Bn254>;
template class Equation<Bls12>;

}  // namespace proofmill::groth16
