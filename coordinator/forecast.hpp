#pragma once

#include <cstdint>
#include <vector>

#include "protocol/flow.hpp"

namespace proofmill {

/// What one node is expected to do with one circuit, if it ran nothing else.
struct CircuitForecast {
  CircuitId circuit{};
  Seconds period{};         ///< Between results, when it is kept fed.
  Seconds latency{};        ///< From the start of a synthesis to its proof, with no queue.
  std::uint32_t depth = 0;  ///< How many partitions it then has under way.
};

/// What the pacer tells the scheduler of one node. Every number is finite, and none is negative.
struct Forecast {
  // What `status` shows.
  double rate = 0;   ///< Partitions a second, lately.
  double queue = 0;  ///< Synthesised partitions that wait for a device, smoothed.
  double queue_target = 0;
  Limit limit = Limit::no_work;

  Seconds round_trip{};                   ///< Zero until it has been measured.
  std::vector<CircuitForecast> circuits;  ///< Those that have been measured; at most `max_flow_circuits`.
};

}  // namespace proofmill
