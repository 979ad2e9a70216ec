#include "proofs/groth16/proof.hpp"

#include "math/field/sampling.hpp"

namespace proofmill::groth16 {

// A = α + Σa + r·δ and B = β + Σb + s·δ. In C = Σl + Σh + s·A + r·B − r·s·δ, the last term cancels B's s·δ.
template <class Curve>
Proof<Curve> blind(const BlindingKey<Curve>& key, Sums<Curve> sums) {
  const U256 r = secret_element<typename Curve::Fr>().raw;
  const U256 s = secret_element<typename Curve::Fr>().raw;
  sums.a += key.alpha;
  sums.b_g1 += key.beta_g1;
  sums.b_g2 += key.beta_g2;
  const auto a = sums.a + multiply(key.delta_g1, r);
  const auto b = sums.b_g2 + multiply(key.delta_g2, s);
  const auto c = sums.l + sums.h + multiply(a, s) + multiply(sums.b_g1, r);
  return {a.to_affine(), b.to_affine(), c.to_affine()};
}

#define PM_INSTANTIATE(Curve) template Proof<Curve> blind(const BlindingKey<Curve>&, Sums<Curve>);
PM_FOR_EACH_CURVE(PM_INSTANTIATE)

}  // namespace proofmill::groth16
