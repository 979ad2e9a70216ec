#include "proofs/groth16/partial_sum.hpp"

#include <algorithm>

namespace proofmill::groth16 {
namespace {

/// One shard's sums. It includes the points that blinding needs, so the coordinator can make the proof
/// without the proving key.
template <class Curve>
struct PartialSum {
  Affine<typename Curve::G1> a, b_g1;
  Affine<typename Curve::G2> b_g2;
  BlindingKey<Curve> key;
  Affine<typename Curve::G1> l_and_h;

  [[nodiscard]] bool is_on_curve() const {
    const auto all = [](const auto&... points) { return (points.is_on_curve() && ...); };
    return all(a, b_g1, b_g2, l_and_h, key.alpha, key.beta_g1, key.delta_g1, key.beta_g2, key.delta_g2);
  }
};

std::span<const std::byte> bytes_of(const auto& value) { return std::as_bytes(std::span(&value, 1)); }

}  // namespace

template <class Curve>
Bytes encode_partial_sum(const BlindingKey<Curve>& key, Form form, const Sums<Curve>& sums) {
  const PartialSum<Curve> sum{sums.a.to_affine(), sums.b_g1.to_affine(), sums.b_g2.to_affine(), key,
                              (sums.l + sums.h).to_affine()};
  static_assert(std::has_unique_object_representations_v<PartialSum<Curve>>);
  Bytes bytes(sizeof sum + (is_sparse(form) ? 1 : 0));
  std::ranges::copy(bytes_of(sum), bytes.begin());
  return bytes;
}

// Such a sum has one more byte, a zero. Any other has an even length.
bool is_from_sparse_form(std::span<const std::byte> sum) {
  return sum.size() % 2 != 0 && sum.back() == std::byte{0};
}

std::optional<Bytes> add_partial_sums(CurveId curve, std::span<const std::span<const std::byte>> sums) {
  return with_curve(curve, [&]<class Curve>(Curve) -> std::optional<Bytes> {
    Sums<Curve> total{};
    std::optional<BlindingKey<Curve>> key;
    for (const auto bytes : sums) {
      PartialSum<Curve> sum{};
      if (bytes.size() != sizeof sum + (is_from_sparse_form(sums.front()) ? 1 : 0)) return std::nullopt;
      std::memcpy(&sum, bytes.data(), sizeof sum);
      if (!sum.is_on_curve() || (key && !std::ranges::equal(bytes_of(*key), bytes_of(sum.key))))
        return std::nullopt;
      key = sum.key;
      total.a += sum.a;
      total.b_g1 += sum.b_g1;
      total.b_g2 += sum.b_g2;
      total.l += sum.l_and_h;
    }
    if (!key) return std::nullopt;
    return blind(*key, total).encode();
  });
}

#define PM_INSTANTIATE(Curve) \
  template Bytes encode_partial_sum(const BlindingKey<Curve>&, Form, const Sums<Curve>&);
PM_FOR_EACH_CURVE(PM_INSTANTIATE)
#undef PM_INSTANTIATE

}  // namespace proofmill::groth16
