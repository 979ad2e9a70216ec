#include "systems/gnark/worker/committer.hpp"

#include "gpu/primitives/msm_pair.hpp"
#include "math/msm/msm.hpp"
#include "proofs/gnark/points.hpp"

namespace proofmill::gnark {
namespace {

/// The CPU takes about a millisecond for this many, which is no more than a card's launches take.
constexpr std::size_t min_wires_on_card = 4096;

template <class Group>
Committer load_committer(Basis commitment, Basis knowledge, DeviceChoice device) {
  const std::size_t wires = commitment.wires.size();
  const auto bases =
      std::make_shared<const std::array<Basis, 2>>(std::array{std::move(commitment), std::move(knowledge)});
  gpu::MsmPair<Group> sum;
  if (device.kind == DeviceChoice::Kind::cuda && wires >= min_wires_on_card)
    sum = gpu::load_msm_pair<Group>(device.card,
                                    {bases->front().points_in<Group>(), bases->back().points_in<Group>()});
  if (!sum) {
    sum = [bases](std::span<const U256> values) {
      return std::array{msm_by_length(bases->front().points_in<Group>(), {}, values),
                        msm_by_length(bases->back().points_in<Group>(), {}, values)};
    };
  }
  return [sum, wires](std::span<const U256> values) {
    if (values.size() != wires) throw bad_input("a commitment got a wrong count of values");
    Bytes points;
    for (const Xyzz<Group>& point : sum(values)) append_raw_point(point.to_affine(), points);
    return points;
  };
}

}  // namespace

std::vector<Committer> load_committers(const KeyFile& file, DeviceChoice device) {
  std::vector<Basis> commitments = file.read_bases(BasisUse::commitment);
  std::vector<Basis> knowledge = file.read_bases(BasisUse::knowledge);
  std::vector<Committer> committers;
  with_curve(file.shape().curve, [&]<class Curve>(Curve) {
    for (std::size_t i = 0; i < commitments.size(); ++i)
      committers.push_back(
          load_committer<typename Curve::G1>(std::move(commitments[i]), std::move(knowledge[i]), device));
  });
  return committers;
}

}  // namespace proofmill::gnark
