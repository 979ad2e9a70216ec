#pragma once

// Where new work goes.
//
// Each node has a home circuit, and takes its partitions while any wait. Homes follow proportional fairness:
// a node moves if that raises Σ jobs(c) · log rate(c) by enough, which shares the farm among jobs and puts
// each node where it is best compared with the others. A circuit with no node takes the one that would finish
// first. A node declines a partition that the circuit's other nodes would finish sooner, whether because it
// is slow or because it lacks the key.
//
// No step looks at every circuit that waits: only at those that have nodes, and at those that have waited
// longest.

#include "coordinator/scheduling/books.hpp"

namespace proofmill::scheduling {

class Placement {
 public:
  explicit Placement(Books& books) : books_(books) {}

  /// Fills the windows of the nodes that have been stirred.
  void dispatch(TimePoint now);

 private:
  struct Offer {
    TimePoint finish;
    Node* node = nullptr;
    Circuit* circuit = nullptr;
  };

  /// When a circuit's nodes would have finished all that waits at one level. Assignments do not change it.
  struct Drain {
    TimePoint end;
    TimePoint reckoned;
  };

  void list_housed(Priority level);
  void house_orphans(Priority level, TimePoint now);
  void release_from_absent_host(Circuit& circuit, TimePoint now);

  /// Gives a circuit that has no node the one that would finish first, if any may be taken.
  bool house(Circuit& circuit, Priority level, TimePoint now);
  void fail_all(const Circuit& circuit, Priority level, const Error& cause, TimePoint now);
  void fill(std::span<Node* const> nodes, Priority level, TimePoint now);
  void move(Node& node, Circuit& circuit);

  [[nodiscard]] std::optional<Offer> offer(Node& node, Priority level, TimePoint now);
  [[nodiscard]] Circuit* longest_waiting_orphan(const Node& node, Priority level, TimePoint now);
  [[nodiscard]] bool may_be_taken(const Node& node, const Circuit& circuit, Priority level) const;
  [[nodiscard]] bool has_stayed(const Node& node, const Circuit& next, Priority level) const;
  [[nodiscard]] bool is_in_time(const Node& node, const Circuit& circuit, Priority level, TimePoint now);
  [[nodiscard]] TimePoint drain_end(const Circuit& circuit, Priority level, TimePoint now) const;

  Books& books_;
  std::map<std::pair<CircuitId, Priority>, Drain> drains_;
  std::set<CircuitId> homes_;   ///< Every circuit that has a node, and some that had one lately.
  std::set<CircuitId> housed_;  ///< Those of them that wait at the level that is being filled.
};

/// Gives nodes that have room and nothing to take the last partitions of jobs, from nodes that would finish
/// them much later. One that has not begun there moves; one that has runs twice.
void rescue_stragglers(Books& books, TimePoint now);

}  // namespace proofmill::scheduling
