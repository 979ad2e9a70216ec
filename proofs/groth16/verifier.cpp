#include "proofs/groth16/verifier.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "math/msm/msm.hpp"
#include "math/pairing/pairing.hpp"
#include "proofs/groth16/proof.hpp"

namespace proofmill::groth16 {
namespace {

template <class Curve, class Group>
std::optional<std::string> find_point_fault(std::string_view name, const Affine<Group>& point) {
  if (!point.is_on_curve()) return fmt::format("{} is not on the curve", name);
  if (!Pairing<Curve>::in_subgroup(point)) return fmt::format("{} is outside the subgroup of order r", name);
  return std::nullopt;
}

template <class Curve>
std::optional<std::string> find_key_fault(const VerifyingKey<Curve>& key) {
  // With any of these at infinity, anyone could forge a proof.
  const auto check = [](std::string_view name, const auto& point) {
    return point.is_infinity() ? fmt::format("{} is the point at infinity", name)
                               : find_point_fault<Curve>(name, point);
  };
  for (const auto& fault : {check("alpha", key.alpha), check("beta", key.beta), check("gamma", key.gamma),
                            check("delta", key.delta)}) {
    if (fault) return fault;
  }
  if (key.inputs.empty()) return "IC is empty";
  for (std::size_t i = 0; i < key.inputs.size(); ++i) {
    if (auto fault = find_point_fault<Curve>(fmt::format("IC[{}]", i), key.inputs[i])) return fault;
  }
  return std::nullopt;
}

/// Checks e(A, B) = e(α, β) · e(Σ signal·IC, γ) · e(C, δ).
template <class Curve>
class PairingVerifier final : public Verifier {
  using E = Pairing<Curve>;

 public:
  explicit PairingVerifier(const VerifyingKey<Curve>& key)
      : inputs_(key.inputs),
        gamma_(E::prepare(key.gamma)),
        delta_(E::prepare(key.delta)),
        alpha_beta_(E::pair(key.alpha, key.beta)) {}

  [[nodiscard]] std::optional<std::string> find_fault(std::span<const U256> signals,
                                                      std::span<const std::byte> bytes) const override {
    if (signals.size() + 1 != inputs_.size()) {
      return fmt::format("it comes with {}, but the key expects {}",
                         format_count(signals.size(), "public signal"), format_count(inputs_.size() - 1));
    }
    for (std::size_t i = 0; i < signals.size(); ++i) {
      if (!(signals[i] < Curve::Fr::Mod::value))
        return fmt::format("public signal {} is not below the prime r", i);
    }
    const auto proof = Proof<Curve>::decode(bytes);
    if (!proof) return fmt::format("it has {}, not {}", format_bytes(bytes.size()), sizeof(Proof<Curve>));
    if (auto fault = find_point_fault<Curve>("pi_a", proof->a)) return fault;
    if (auto fault = find_point_fault<Curve>("pi_b", proof->b)) return fault;
    if (auto fault = find_point_fault<Curve>("pi_c", proof->c)) return fault;

    const typename E::Lines b = E::prepare(proof->b);
    const typename E::Term terms[] = {
        {proof->a, &b}, {-combine_inputs(signals), &gamma_}, {-proof->c, &delta_}};
    if (E::final_exponentiation(E::miller_loop(terms)) != alpha_beta_)
      return "the pairing equation does not hold";
    return std::nullopt;
  }

 private:
  [[nodiscard]] typename E::G1 combine_inputs(std::span<const U256> signals) const {
    // Below this many, the bucket method's fixed cost exceeds that of separate multiplications.
    constexpr std::size_t bucket_method_from = 12;
    auto sum = Xyzz<typename Curve::G1>::from(inputs_[0]);
    if (signals.size() >= bucket_method_from) {
      sum += msm(std::span(inputs_).subspan(1), signals);
    } else {
      for (std::size_t i = 0; i < signals.size(); ++i) sum += multiply(inputs_[i + 1], signals[i]);
    }
    return sum.to_affine();
  }

  std::vector<typename E::G1> inputs_;
  typename E::Lines gamma_, delta_;
  typename E::Value alpha_beta_;
};

}  // namespace

std::optional<std::string> find_key_fault(const AnyVerifyingKey& key) {
  return std::visit(
      []<class Curve>(const VerifyingKey<Curve>& typed) { return find_key_fault<Curve>(typed); }, key);
}

std::shared_ptr<const Verifier> make_verifier(const AnyVerifyingKey& key) {
  return std::visit(
      []<class Curve>(const VerifyingKey<Curve>& typed) -> std::shared_ptr<const Verifier> {
        return std::make_shared<PairingVerifier<Curve>>(typed);
      },
      key);
}

}  // namespace proofmill::groth16
