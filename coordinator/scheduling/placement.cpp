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

/// Once this many circuits have found every node taken, those that have waited less long are not tried.
constexpr unsigned most_orphans_left_waiting = 16;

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
    list_housed(level);
    if (all) house_orphans(level, now);
    fill(nodes, level, now);
  }
}

void Placement::list_housed(Priority level) {
  const JobQueue::Lines& lines = books_.queue.lines(level);
  if (homes_.size() > 2 * books_.nodes.size()) {
    homes_.clear();
    for (const auto& [id, node] : books_.nodes) {
      if (node.home != nullptr) homes_.insert(node.home->id);
    }
  }
  housed_.clear();
  if (lines.size() < homes_.size()) {
    for (const auto& [id, line] : lines) {
      if (homes_.contains(id)) housed_.insert(id);
    }
  } else {
    for (const CircuitId id : homes_) {
      if (lines.contains(id)) housed_.insert(id);
    }
  }
}

void Placement::house_orphans(Priority level, TimePoint now) {
  if (std::ranges::none_of(books_.nodes, [](const auto& entry) { return entry.second.is_ready(); })) return;
  for (const CircuitId id : housed_) release_from_absent_host(books_.circuit(id), now);
  std::vector<std::pair<const Circuit*, Error>> too_large;
  unsigned left_waiting = 0;
  for (const auto& [served, id] : books_.queue.wait_order(level)) {
    Circuit& circuit = books_.circuit(id);
    release_from_absent_host(circuit, now);
    if (circuit.servers > 0 || house(circuit, level, now)) continue;
    if (const auto cause = books_.too_large_for_all(circuit, now)) too_large.emplace_back(&circuit, *cause);
    // One that no node serves must not hide those behind it. Nor must one that waits for its own host.
    const auto serves = [&](const auto& entry) { return entry.second.serves(circuit, now); };
    if (!circuit.cost.host && std::ranges::any_of(books_.nodes, serves) &&
        ++left_waiting == most_orphans_left_waiting)
      break;
  }
  for (const auto& [circuit, cause] : too_large) fail_all(*circuit, level, cause, now);
}

void Placement::release_from_absent_host(Circuit& circuit, TimePoint now) {
  if (!circuit.cost.host) return;
  const Node* host = books_.find(*circuit.cost.host);
  if (host == nullptr || !host->serves(circuit, now)) circuit.cost.host.reset();
}

bool Placement::house(Circuit& circuit, Priority level, TimePoint now) {
  Offer best;
  for (auto& [id, node] : books_.nodes) {
    if (!circuit.admits(id) || !node.serves(circuit, now) || !may_be_taken(node, circuit, level)) continue;
    const TimePoint finish = node.work.finish(circuit, level, now);
    if (best.node == nullptr || finish < best.finish) best = {finish, &node};
  }
  if (best.node != nullptr) move(*best.node, circuit);
  return best.node != nullptr;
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
      books_.assign(node, {books_.queue.take(circuit.id, level, now), circuit.id, level}, now);
      next = offer(node, level, now);
    }
    if (next) offers.push(*next);
  }
}

void Placement::move(Node& node, Circuit& circuit) {
  std::erase_if(drains_, [&](const auto& entry) { return entry.first.first == circuit.id; });
  node.settle(&circuit);
  homes_.insert(circuit.id);
  housed_.insert(circuit.id);
  node.arrival_cost = cost_of_moving(node, circuit);
}

std::optional<Placement::Offer> Placement::offer(Node& node, Priority level, TimePoint now) {
  if (!node.is_ready() || node.reserved || now < node.rests_until || !node.has_room(level))
    return std::nullopt;
  const JobQueue::Lines& lines = books_.queue.lines(level);
  const bool settled = node.home != nullptr && lines.contains(node.home->id) &&
                       node.serves(*node.home, now) && is_in_time(node, *node.home, level, now);
  if (Circuit* orphan = settled ? nullptr : longest_waiting_orphan(node, level, now))
    return Offer{node.work.finish(*orphan, level, now), &node, orphan};
  constexpr double boundless = std::numeric_limits<double>::infinity();
  Circuit* best = nullptr;
  double best_gain = -1;
  if (settled) {
    best = node.home;
    const bool is_needed = best->servers == 1 || node.home_rate >= best->rate;
    best_gain = is_needed ? boundless
                          : -reluctance * jobs_in(lines, *best) * std::log1p(-node.home_rate / best->rate);
  }
  for (const CircuitId id : housed_) {
    Circuit& circuit = books_.circuit(id);
    if (&circuit == node.home || circuit.servers == 0 || !lines.contains(id) || !circuit.admits(node.id) ||
        !node.serves(circuit, now))
      continue;
    if (settled && !has_stayed(node, circuit, level)) continue;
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

Circuit* Placement::longest_waiting_orphan(const Node& node, Priority level, TimePoint now) {
  for (const auto& [served, id] : books_.queue.wait_order(level)) {
    Circuit& circuit = books_.circuit(id);
    if (circuit.servers == 0 && circuit.admits(node.id) && node.serves(circuit, now)) return &circuit;
  }
  return nullptr;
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
