#pragma once

#include "coordinator/scheduling/books.hpp"

namespace proofmill::scheduling {

/// Whether each node is there, gets on with its work, and gives right answers.
class Health {
 public:
  explicit Health(Books& books) : books_(books) {}

  void join(Node& node, const NodeFacts& facts, std::span<const HeldAttempt> held, TimePoint now);
  void hear(Node& node, const NodeReport& report, TimePoint now) const;

  /// Each attempt that it held gets a strike.
  void lose(Node& node, const std::string& reason, TimePoint now);

  /// Takes all its work away, at no cost to the partitions.
  void relieve(Node& node, TimePoint now);

  void quarantine(Node& node, std::string reason, TimePoint now);

  /// Tests a node whose word is needed, unless it was tested a moment ago: one test answers for all that the
  /// node said before it.
  void ask_test(Node& node, TimePoint wanted_since, TimePoint now);

  /// The same without a pause, for when a job waits for nothing else.
  void ask_test_now(Node& node, TimePoint now);
  void test_judged(Node& node, bool passed, TimePoint now);

  /// After a result: takes back the node's oldest attempt if the others have passed it for too long.
  void check_oldest(Node& node, TimePoint now);

  /// Leases, stalls and the tests of quarantined nodes.
  void patrol(TimePoint now);

  /// A loss that had one suspect turned out to be no input's doing.
  void count_chance_loss() { ++losses_; }

  /// How often a node is lost in a second, of late, leaving out `explained` losses and those with one
  /// suspect.
  [[nodiscard]] double hazard(unsigned explained) const;

 private:
  [[nodiscard]] bool adopt(Node& node, const HeldAttempt& held, TimePoint now);
  [[nodiscard]] Seconds patience(const Node& node);
  void check_progress(Node& node, TimePoint now);
  void start_test(Node& node, TimePoint now);

  Books& books_;
  std::optional<TimePoint> last_patrol_;
  double losses_ = 0;
  Seconds node_time_{};
};

}  // namespace proofmill::scheduling
