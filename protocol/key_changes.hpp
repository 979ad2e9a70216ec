#pragma once

// A node may hold a thousand keys, and reports whenever one of them moves. So only the first report on a
// connection lists them all.

#include <map>

#include "protocol/report.hpp"

namespace proofmill {

/// The keys that one node holds, as far as its coordinator has been told. Each side keeps one.
class ReportedKeys {
 public:
  /// On the node: takes out of a whole report the keys that the coordinator knows already. One that is being
  /// fetched or loaded stays, since that counts as progress.
  void leave_only_changes(NodeReport& report);

  /// On the coordinator: takes in a report of either kind.
  void apply(const NodeReport& report);

  [[nodiscard]] std::vector<KeyState> all() const;

 private:
  std::map<CircuitId, KeyState> keys_;
  bool has_reported_ = false;
};

}  // namespace proofmill
