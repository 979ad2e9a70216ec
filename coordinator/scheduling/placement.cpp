#include "coordinator/scheduling/placement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>

namespace proofmill::scheduling {
namespace {

/// A node leaves its home only for a gain this many times the loss.
constexpr double reluctance = 1.12;

/// And only after work of this many times what a move takes, which bounds the cost of swapping keys.
constexpr double moves_per_stay = 10;
constexpr Seconds longest_stay{600};

/// Bounds the decisions of one call.
constexpr unsigned most_failures_at_once = 50'000;

double jobs_in(const JobQueue::Lines& lines, const Circuit& circuit) {
  return static_cast<double>(lines.at(circuit.id).jobs.size());
}

/// Besides its own time, a large key may have to wait until the pipeline has drained of the one that it
/// replaces.
Seconds cost_of_moving(const Node& node, const Circuit& circuit) {
  const Seconds load = node.work.load_time(circuit);
  return load + std::min(node.work.speed(circuit).latency, 3 * load);
}

}  // namespace

void Placement::dispatch(TimePoint now) {
  const bool all = std::exchange(books_.stir_all, false);
  std::vector<Node*> nodes;
  for (const NodeId id : std::exchange(books_.stirred, {})) {
    Node* node = books_.find(id);
    if (node == nullptr) continue;
    node->stirred = false;
    if (!all) nodes.push_back(node);
  }
  if (all) {
    drains_.clear();
    for (auto& [id, node] : books_.nodes) nodes.push_back(&node);
  }
  for (const Priority level : priorities_downwards) {
    if (books_.queue.lines(level).empty()) continue;
    if (all) house_orphans(level, now);
    fill(nodes, level, now);
  }
}

void Placement::house_orphans(Priority level, TimePoint now) {
  std::vector<Circuit*> orphans;
  for (const auto& [id, line] : books_.queue.lines(level)) {
    Circuit& circuit = books_.circuit(id);
    if (const auto host = circuit.cost.host) {
      const Node* node = books_.find(*host);
      if (node == nullptr || !node->serves(circuit, now)) circuit.cost.host.reset();
    }
    if (circuit.servers == 0) orphans.push_back(&circuit);
  }
  std::ranges::sort(orphans, {},
                    [](const Circuit* circuit) { return std::pair{circuit->last_assigned, circuit->id}; });
  for (Circuit* circuit : orphans) {
    Offer best;
    for (auto& [id, node] : books_.nodes) {
      if (!circuit->admits(id) || !node.serves(*circuit, now) || !may_be_taken(node, *circuit, level))
        continue;
      const TimePoint finish = node.work.finish(*circuit, level, now);
      if (best.node == nullptr || finish < best.finish) best = {finish, &node};
    }
    if (best.node != nullptr) {
      move(*best.node, *circuit);
    } else if (const auto cause = books_.too_large_for_all(*circuit, now)) {
      fail_all(*circuit, level, *cause, now);
    }
  }
}

void Placement::fail_all(const Circuit& circuit, Priority level, const Error& cause, TimePoint now) {
  for (unsigned i = 0; i < most_failures_at_once && books_.queue.lines(level).contains(circuit.id); ++i) {
    books_.fail(books_.queue.take(circuit.id, level, now), cause, now);
  }
}

void Placement::fill(std::span<Node* const> nodes, Priority level, TimePoint now) {
  const auto later = [](const Offer& a, const Offer& b) {
    return std::pair{a.finish, a.node->id} > std::pair{b.finish, b.node->id};
  };
  std::priority_queue<Offer, std::vector<Offer>, decltype(later)> offers;
  for (Node* node : nodes) {
    if (const auto first = offer(*node, level, now)) offers.push(*first);
  }
  while (!offers.empty() && !books_.queue.lines(level).empty()) {
    const Offer best = offers.top();
    offers.pop();
    Node& node = *best.node;
    // The assignments since it was made may have changed its mind.
    std::optional<Offer> next = offer(node, level, now);
    if (next && next->circuit == best.circuit) {
      Circuit& circuit = *best.circuit;
      if (node.home != &circuit) move(node, circuit);
      node.stay += node.work.speed(circuit).period();
      circuit.last_assigned = now;
      books_.assign(node, {books_.queue.take(circuit.id, level, now), circuit.id, level}, now);
      next = offer(node, level, now);
    }
    if (next) offers.push(*next);
  }
}

void Placement::move(Node& node, Circuit& circuit) {
  std::erase_if(drains_, [&](const auto& entry) { return entry.first.first == circuit.id; });
  node.settle(&circuit);
  node.arrival_cost = cost_of_moving(node, circuit);
}

std::optional<Placement::Offer> Placement::offer(Node& node, Priority level, TimePoint now) {
  if (!node.has_room(level)) return std::nullopt;
  const JobQueue::Lines& lines = books_.queue.lines(level);
  const bool settled = node.home != nullptr && lines.contains(node.home->id) &&
                       node.serves(*node.home, now) && is_in_time(node, *node.home, level, now);
  constexpr double boundless = std::numeric_limits<double>::infinity();
  Circuit* best = nullptr;
  double best_gain = -1;
  if (settled) {
    best = node.home;
    const bool is_needed = best->servers == 1 || node.home_rate >= best->rate;
    best_gain = is_needed ? boundless
                          : -reluctance * jobs_in(lines, *best) * std::log1p(-node.home_rate / best->rate);
  }
  for (const auto& [id, line] : lines) {
    Circuit& circuit = books_.circuit(id);
    if (&circuit == node.home || !circuit.admits(node.id) || !node.serves(circuit, now)) continue;
    if (settled && (circuit.servers == 0 || !has_stayed(node, circuit, level))) continue;
    const double rate = Seconds{1} / node.work.speed(circuit).period();
    double gain = circuit.rate > 0 ? jobs_in(lines, circuit) * std::log1p(rate / circuit.rate) : boundless;
    if (!settled) gain /= 1 + moves_per_stay * (node.work.key_wait(circuit, now) / longest_stay);
    if (gain <= best_gain || !is_in_time(node, circuit, level, now)) continue;
    best = &circuit;
    best_gain = gain;
  }
  if (best == nullptr) return std::nullopt;
  return Offer{node.work.finish(*best, level, now), &node, best};
}

/// For a circuit that has no node. Where there are more circuits than nodes, this makes them take turns.
bool Placement::may_be_taken(const Node& node, const Circuit& circuit, Priority level) const {
  if (node.home == nullptr) return true;
  if (books_.queue.waits_above(node.home->id, level)) return false;
  if (!books_.queue.lines(level).contains(node.home->id) || node.home->servers > 1) return true;
  return has_stayed(node, circuit, level);
}

bool Placement::has_stayed(const Node& node, const Circuit& next, Priority level) const {
  const JobQueue::Lines& lines = books_.queue.lines(level);
  const Seconds fair_turn =
      node.work.speed(next).period() * jobs_in(lines, *node.home) / jobs_in(lines, next);
  const Seconds cost = std::max(node.arrival_cost, cost_of_moving(node, next));
  return node.stay >= std::min(std::max(moves_per_stay * cost, fair_turn), longest_stay);
}

bool Placement::is_in_time(const Node& node, const Circuit& circuit, Priority level, TimePoint now) {
  if (circuit.servers == (node.home == &circuit ? 1U : 0U)) return true;
  const Seconds wait = node.work.finish(circuit, level, now) - now;
  if (wait.count() * circuit.rate <= static_cast<double>(books_.queue.waiting_from(circuit.id, level)))
    return true;

  const auto allows = [&](const Drain& drain) { return wait <= 1.05 * (drain.end - now); };
  const auto [entry, added] = drains_.try_emplace({circuit.id, level});
  Drain& drain = entry->second;
  // An old reckoning may let a node work, but never keeps it idle.
  if (added || (!allows(drain) && drain.reckoned != now)) drain = {drain_end(circuit, level, now), now};
  return allows(drain);
}

/// Solves Σ rate(n) · max(0, end − finish(n)) = waiting. The node that would finish first is always in time.
TimePoint Placement::drain_end(const Circuit& circuit, Priority level, TimePoint now) const {
  std::vector<std::pair<Seconds, double>> servers;
  for (const auto& [id, node] : books_.nodes) {
    if (node.home != &circuit) continue;
    servers.emplace_back(node.work.finish(circuit, level, now) - now, node.home_rate);
  }
  std::ranges::sort(servers);
  auto partitions = static_cast<double>(books_.queue.waiting_from(circuit.id, level));
  double total_rate = 0;
  Seconds end = Seconds::max();
  for (const auto& [first, rate] : servers) {
    if (first >= end) break;
    partitions += rate * first.count();
    total_rate += rate;
    end = Seconds{partitions / total_rate};
  }
  return now + end;
}

}  // namespace proofmill::scheduling
