#include "gpu/lane_gate.hpp"

#include <atomic>
#include <catch2/catch.hpp>
#include <thread>

#include "base/random.hpp"

namespace proofmill::gpu {

TEST_CASE("an urgent proof waits for the one that is running, and passes those that have not started",
          "[gpu]") {
  const unsigned lanes = GENERATE(1U, 2U);
  LaneGate gate(lanes);
  const unsigned running = gate.take_lane(false);
  gate.take_turn(running);

  std::vector<bool> order;
  std::vector<std::jthread> threads;
  for (const bool urgent : {false, false, true}) {
    threads.emplace_back([&, urgent] {
      const unsigned lane = gate.take_lane(urgent);
      gate.take_turn(lane);
      order.push_back(urgent);
      gate.pass_turn(lane);
      gate.release(lane);
    });
    while (gate.waiting() < threads.size()) std::this_thread::yield();
  }
  gate.pass_turn(running);
  gate.release(running);
  threads.clear();
  REQUIRE(order == std::vector{true, false, false});
}

TEST_CASE("a proof may queue its kernels once the one before is nearly done", "[gpu]") {
  LaneGate gate(2);
  const unsigned first = gate.take_lane(false);
  const unsigned second = gate.take_lane(false);
  REQUIRE(first != second);
  gate.take_turn(first);
  std::jthread next([&] { gate.take_turn(second); });
  while (gate.waiting() == 0) std::this_thread::yield();
  gate.pass_turn(first);
  next.join();
  REQUIRE(gate.waiting() == 0);
}

TEST_CASE("any mix of urgent, small and failing proofs gets through, one turn at a time", "[gpu]") {
  LaneGate gate(GENERATE(1U, 2U));
  std::atomic<int> in_turn = 0;
  std::atomic<int> clashes = 0;
  const auto prove_many = [&](std::uint64_t seed) {
    SeededRandom random(seed);
    for (int i = 0; i < 2000; ++i) {
      const unsigned lane = gate.take_lane(random.chance(0.2));
      if (random.chance(0.8)) {
        gate.take_turn(lane);
        if (++in_turn > 1) ++clashes;
        if (random.chance(0.02)) std::this_thread::yield();
        --in_turn;
        if (random.chance(0.9)) gate.pass_turn(lane);
      }
      gate.release(lane);
    }
  };
  {
    std::vector<std::jthread> threads(4);
    for (std::size_t i = 0; i < threads.size(); ++i) threads[i] = std::jthread(prove_many, i);
  }
  REQUIRE(clashes == 0);
}

}  // namespace proofmill::gpu
