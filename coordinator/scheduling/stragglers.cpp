#include <algorithm>

#include "coordinator/scheduling/placement.hpp"

namespace proofmill::scheduling {
namespace {

/// Bounds the cost of one call, since each rescue looks at every helper.
constexpr std::size_t most_rescues_at_once = 256;

struct Straggler {
  Seconds wait;  ///< Until it would finish where it is.
  Node* node;
  AttemptId id;
};

struct Helper {
  Seconds wait = Seconds::max();
  Node* node = nullptr;
};

/// A second run wastes work, and both times are estimates.
bool is_worth_it(const Helper& helper, Seconds wait) {
  return helper.node != nullptr && helper.wait * 1.25 + Seconds{0.05} < wait;
}

Helper best_helper(std::span<Node* const> idle, const Circuit& circuit, const Node* except, TimePoint now) {
  Helper best;
  for (Node* node : idle) {
    if (node == except || !node->serves(circuit, now) || !node->work.knows_speed(circuit)) continue;
    if (!node->has_room(Priority::low)) continue;
    const Seconds wait = node->work.finish(circuit, Priority::low, now) - now;
    if (wait < best.wait) best = {wait, node};
  }
  return best;
}

/// Where a partition with a history runs is a matter of blame, unless it was only once on a node that was
/// lost.
bool may_run_twice(const Books& books, PartitionId id) {
  const auto& [attempts, marks, ticket] = books.partitions.at(id);
  const bool is_clean = marks.empty() || (marks.size() == 1 && marks.front().kind == Mark::Kind::lost);
  return attempts.size() == 1 && is_clean && books.queue.find(id.job)->waiting == 0;
}

std::vector<Straggler> find_stragglers(Books& books, std::span<Node* const> idle, TimePoint now) {
  std::map<CircuitId, Helper> helpers;
  const auto helper_for = [&](const Circuit& circuit) {
    const auto [helper, added] = helpers.try_emplace(circuit.id);
    if (added) helper->second = best_helper(idle, circuit, nullptr, now);
    return helper->second;
  };
  std::vector<Straggler> stragglers;
  for (auto& [node_id, node] : books.nodes) {
    if (node.work.attempts().empty()) continue;
    // Most nodes would finish even one more partition soon enough, and need no closer look.
    const Circuit& oldest = books.circuit(node.work.attempts().begin()->second.circuit);
    const bool has_one_circuit = node.home == &oldest;
    if (has_one_circuit &&
        !is_worth_it(helper_for(oldest), node.work.finish(oldest, Priority::low, now) - now))
      continue;
    Seconds ahead{};
    for (const auto& [id, attempt] : node.work.attempts()) {
      const Circuit& circuit = books.circuit(attempt.circuit);
      const Speed speed = node.work.speed(circuit);
      const Seconds longest =
          ahead + node.work.key_wait(circuit, now) + std::max(speed.latency, speed.period());
      ahead += speed.period();
      const Seconds wait = std::min(std::max(attempt.due - now, ahead), longest) + node.work.lateness(now);
      if (is_worth_it(helper_for(circuit), wait) && may_run_twice(books, attempt.partition)) {
        stragglers.push_back({wait, &node, id});
      }
    }
  }
  std::ranges::sort(stragglers, {},
                    [](const Straggler& one) { return std::tuple{-one.wait, one.node->id, one.id}; });
  if (stragglers.size() > most_rescues_at_once) stragglers.resize(most_rescues_at_once);
  return stragglers;
}

}  // namespace

void rescue_stragglers(Books& books, TimePoint now) {
  if (books.nodes.size() < 2) return;
  std::vector<Node*> idle;
  for (auto& [id, node] : books.nodes) {
    if (node.is_ready() && !node.reserved && node.has_room(Priority::low)) idle.push_back(&node);
  }
  if (idle.empty()) return;
  for (const auto& [wait, node, id] : find_stragglers(books, idle, now)) {
    Attempt& slow = node->work.attempts().at(id);
    const Helper helper = best_helper(idle, books.circuit(slow.circuit), node, now);
    if (!is_worth_it(helper, wait)) continue;
    books.ask_back(*node, id, slow);
    books.assign(*helper.node, {slow.partition, slow.circuit, slow.priority}, now);
  }
}

}  // namespace proofmill::scheduling
