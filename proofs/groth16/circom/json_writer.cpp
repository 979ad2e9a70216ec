#include <nlohmann/json.hpp>

#include "math/field/decimal.hpp"
#include "math/pairing/pairing.hpp"
#include "proofs/groth16/circom/json.hpp"
#include "proofs/groth16/proof.hpp"

namespace proofmill::circom {
namespace {

using Json = nlohmann::ordered_json;

template <class Prime>
Json encode(const Fp<Prime>& x) {
  return to_decimal(x.to_plain());
}

template <class Base>
Json encode(const Fp2<Base>& x) {
  return Json::array({encode(x.c0), encode(x.c1)});
}

template <class Curve>
Json encode(const Fq6<Curve>& x) {
  return Json::array({encode(x.c0), encode(x.c1), encode(x.c2)});
}

template <class Group>
Json encode(const Affine<Group>& point) {
  using Field = typename Group::Field;
  if (point.is_infinity()) return Json::array({encode(Field{}), encode(Field::one()), encode(Field{})});
  return Json::array({encode(point.x), encode(point.y), encode(Field::one())});
}

const char* snarkjs_name(CurveId curve) { return curve == CurveId::bn254 ? "bn128" : "bls12381"; }

std::string dump(const Json& json) { return json.dump(1) + "\n"; }

}  // namespace

std::string format_proof(CurveId curve, std::span<const std::byte> proof) {
  Json json;
  with_curve(curve, [&]<class Curve>(Curve) {
    const auto points = groth16::Proof<Curve>::decode(proof);
    if (!points) throw std::invalid_argument("a proof has the wrong length for its curve");
    json["pi_a"] = encode(points->a);
    json["pi_b"] = encode(points->b);
    json["pi_c"] = encode(points->c);
  });
  json["protocol"] = "groth16";
  json["curve"] = snarkjs_name(curve);
  return dump(json);
}

std::string format_signals(std::span<const U256> signals) {
  Json json = Json::array();
  for (const U256& signal : signals) json.push_back(to_decimal(signal));
  return dump(json);
}

std::string format_verifying_key(const groth16::AnyVerifyingKey& key) {
  Json json;
  std::visit(
      [&]<class Curve>(const groth16::VerifyingKey<Curve>& typed) {
        json["protocol"] = "groth16";
        json["curve"] = snarkjs_name(curve_id<Curve>);
        json["nPublic"] = typed.inputs.size() - 1;
        json["vk_alpha_1"] = encode(typed.alpha);
        json["vk_beta_2"] = encode(typed.beta);
        json["vk_gamma_2"] = encode(typed.gamma);
        json["vk_delta_2"] = encode(typed.delta);
        const auto alpha_beta = Pairing<Curve>::pair(typed.alpha, typed.beta);
        json["vk_alphabeta_12"] = Json::array({encode(alpha_beta.c0), encode(alpha_beta.c1)});
        for (const auto& point : typed.inputs) json["IC"].push_back(encode(point));
      },
      key);
  return dump(json);
}

}  // namespace proofmill::circom
