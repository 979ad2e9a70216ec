#pragma once

#include <memory>
#include <unordered_map>

#include "coordinator/forecast.hpp"
#include "protocol/report.hpp"

namespace proofmill {

class NodePacer;

/// Decides how fast each node is fed. Reads no clock and does no I/O. No report, however wrong, affects the
/// pace of any node but its own.
class Pacer {
 public:
  struct Advice {
    Pace pace;          ///< For the node.
    Forecast forecast;  ///< For the scheduler.
  };

  Pacer();
  Pacer(const Pacer&) = delete;
  Pacer& operator=(const Pacer&) = delete;
  ~Pacer();

  /// For the first time, or again.
  void node_joined(NodeId node, const NodeFacts& facts, TimePoint now);

  /// A node that has not joined gets the cautious start.
  [[nodiscard]] Advice observe(NodeId node, const NodeReport& report, TimePoint now);

  void remove_node(NodeId node);
  void remove_circuit(CircuitId circuit);

 private:
  std::unordered_map<NodeId, std::unique_ptr<NodePacer>> nodes_;
};

}  // namespace proofmill
