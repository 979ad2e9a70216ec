#include "protocol/key_changes.hpp"

#include <catch2/catch.hpp>

#include "base/random.hpp"

namespace proofmill::test {

TEST_CASE("a coordinator that is told only of changes knows just the keys that the node holds",
          "[protocol]") {
  SeededRandom random(1);
  std::map<CircuitId, KeyState> held;
  ReportedKeys node;
  ReportedKeys coordinator;
  coordinator.apply({.keys = {{CircuitId{99}, KeyTier::card}}});  // From an earlier connection.
  for (unsigned turn = 0; turn < 500; ++turn) {
    const auto changed = static_cast<CircuitId>(random.below(30));
    held[changed] = {changed, static_cast<KeyTier>(random.below(5)), random.chance(0.5)};
    if (random.chance(0.3)) held.erase(changed);
    NodeReport report;
    for (const auto& [circuit, key] : held) report.keys.push_back(key);
    const std::vector<KeyState> whole = report.keys;

    node.leave_only_changes(report);
    for (const KeyState& key : whole) {
      const bool is_moving = key.tier == KeyTier::fetching || key.tier == KeyTier::loading;
      if (key.circuit != changed) CHECK((std::ranges::count(report.keys, key) == 1) == is_moving);
    }
    coordinator.apply(report);
    REQUIRE(coordinator.all() == whole);
  }
}

}  // namespace proofmill::test
