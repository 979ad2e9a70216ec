#include "gpu/primitives/msm_pair.hpp"

#include <catch2/catch.hpp>

#include "base/random.hpp"
#include "math/msm/msm.hpp"
#include "tests/support/device.hpp"

namespace proofmill::test {

TEMPLATE_TEST_CASE("a resident pair of MSMs gives the CPU's sums, call after call", "[.][device][msm]",
                   Bn254G1, Bls12G1) {
  using Group = TestType;
  constexpr std::size_t count = 5000;
  std::vector<Affine<Group>> points;
  Xyzz<Group> multiple{};
  while (points.size() < 2 * count) points.push_back((multiple += Group::generator()).to_affine());
  const std::array lists{std::span<const Affine<Group>>(points).first(count),
                         std::span<const Affine<Group>>(points).last(count)};
  const gpu::MsmPair<Group> sum = gpu::load_msm_pair<Group>(device().card, lists);
  SeededRandom random(2);
  for (const unsigned limbs : {4U, 0U, 1U}) {
    std::vector<U256> scalars(count);
    for (U256& scalar : scalars) {
      for (unsigned i = 0; i < limbs; ++i) scalar.limb[i] = random.next() >> (4 + random.below(60));
    }
    const auto sums = sum(scalars);
    for (std::size_t i = 0; i < lists.size(); ++i)
      REQUIRE(sums[i].to_affine() == msm_by_length(lists[i], {}, scalars).to_affine());
  }
}

}  // namespace proofmill::test
