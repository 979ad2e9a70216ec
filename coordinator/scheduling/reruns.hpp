#pragma once

// What becomes of a partition whose attempt went wrong. It runs again on a node that has not had it, if there
// is one, until its marks convict the input:
//
// - Two nodes blame it, and the second has been right since; or one does, before and after passing a test.
// - It crashes helpers three times on all the nodes there are, or five times.
// - Every node has failed it, three times in all.
// - Its node is lost twice, and then, with nothing else on it, more often than chance explains.

#include "coordinator/scheduling/health.hpp"

namespace proofmill::scheduling {

class Reruns {
 public:
  Reruns(Books& books, Health& health) : books_(books), health_(health) {}

  /// Reruns or fails each troubled partition that need not wait.
  void advance(TimePoint now);

 private:
  struct Case {
    PartitionId id;
    const Circuit& circuit;
    Priority level;
    std::vector<Mark>& marks;
    const TroubleLine& alike;  ///< Those that wait with it, itself among them.
  };

  /// Each returns whether the partition has stopped waiting.
  bool try_case(const Case& trial, TimePoint now);
  bool try_again(const Case& trial, std::vector<Node*> nodes, TimePoint now);
  bool place(const Case& trial, std::vector<Node*> nodes, bool after_test, TimePoint now);

  void ask_test(const Case& trial, Node& node, TimePoint wanted_since, TimePoint now);
  [[nodiscard]] bool has_better_to_do(const Node& node, Priority level, TimePoint now);
  [[nodiscard]] std::optional<Error> conviction(const Case& trial);
  [[nodiscard]] std::optional<Error> conviction_by_losses(const Case& trial);

  /// Starts to empty some of the nodes.
  void reserve(const Case& trial, std::vector<Node*> nodes);

  Books& books_;
  Health& health_;
  // Nodes that are being emptied, each with its suspect's level. Every pass reserves afresh.
  std::map<NodeId, Priority> reserved_;
  std::map<NodeId, Priority> reserved_before_;
  TimePoint next_pass_;
};

}  // namespace proofmill::scheduling
