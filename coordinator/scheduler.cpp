#include "coordinator/scheduler.hpp"

#include <algorithm>

#include "coordinator/scheduling/placement.hpp"
#include "coordinator/scheduling/reruns.hpp"
#include "coordinator/scheduling/results.hpp"

namespace proofmill {

using scheduling::Node;

class Scheduler::State {
 public:
  State(SchedulerLimits limits, std::uint64_t first_attempt) : books(limits, first_attempt) {}

  std::vector<Decision> decide(TimePoint now) {
    while (const auto job = books.queue.first_expired(now)) {
      books.drop_job(*job, now);
      books.decisions.emplace_back(decision::Expire{*job});
    }
    // A sweep looks at every node, so a larger farm sweeps less often.
    const auto nodes = static_cast<double>(books.nodes.size());
    const bool sweeps =
        is_due(last_sweep_, std::clamp(Seconds{nodes * 1e-3}, Seconds{0.05}, Seconds{0.5}), now);
    if (sweeps) sweep(now);
    if (!books.stir_all && books.stirred.empty()) return std::exchange(books.decisions, {});

    const bool has_emptied = std::ranges::any_of(books.stirred, [&](NodeId id) {
      const Node* node = books.find(id);
      return node != nullptr && node->work.attempts().empty();
    });
    announce();
    reruns_.advance(now);
    placement_.dispatch(now);
    if ((sweeps || has_emptied) && is_due(last_rescue_, Seconds{nodes * 1e-3}, now))
      rescue_stragglers(books, now);
    return std::exchange(books.decisions, {});
  }

  /// Null unless it is connected.
  Node* present(NodeId id) {
    Node* node = books.find(id);
    return node != nullptr && node->connected ? node : nullptr;
  }

  scheduling::Books books;
  scheduling::Health health{books};
  scheduling::Results results{books, health};

 private:
  static bool is_due(std::optional<TimePoint>& last, Seconds interval, TimePoint now) {
    if (last && now - *last < interval) return false;
    last = now;
    return true;
  }

  void sweep(TimePoint now) {
    health.patrol(now);
    books.queue.age(books.limits.ageing, now);
    books.stir_all = true;
    if (!is_due(last_pooling_, std::min(Seconds{0.02} * books.nodes.size(), Seconds{5}), now)) return;
    std::vector<scheduling::Workload*> workloads;
    for (auto& [id, node] : books.nodes) {
      if (node.connected) workloads.push_back(&node.work);
    }
    scheduling::Workload::pool_estimates(workloads, books.circuits, now);
    for (auto& [id, node] : books.nodes) node.settle(node.home);
  }

  /// Only where a node has ended up: to hear that it was lost on the way would close its new connection.
  void announce() {
    for (const NodeId id : std::exchange(books.restated, {})) {
      Node* node = books.find(id);
      if (node == nullptr || std::exchange(node->announced, node->state()) == node->state()) continue;
      books.decisions.emplace_back(decision::NodeChanged{id, node->state(), node->reason()});
    }
  }

  scheduling::Reruns reruns_{books, health};
  scheduling::Placement placement_{books};
  std::optional<TimePoint> last_sweep_;
  std::optional<TimePoint> last_pooling_;
  std::optional<TimePoint> last_rescue_;
};

Scheduler::Scheduler(SchedulerLimits limits, std::uint64_t first_attempt)
    : state_(std::make_unique<State>(limits, first_attempt)) {}

Scheduler::~Scheduler() = default;

void Scheduler::add_circuit(CircuitId circuit, CircuitCost cost) {
  scheduling::Circuit& known = state_->books.circuit(circuit);
  const bool moves = cost.host && cost.host != known.cost.host;
  known.cost = std::move(cost);
  if (!moves) return;
  for (auto& [id, node] : state_->books.nodes) {
    if (node.home == &known && !known.admits(id)) node.settle(nullptr);
  }
}

void Scheduler::remove_circuit(CircuitId circuit) {
  for (auto& [id, node] : state_->books.nodes) {
    if (node.home != nullptr && node.home->id == circuit) node.settle(nullptr);
    node.work.forget(circuit);
  }
  state_->books.circuits.erase(circuit);
}

void Scheduler::add_job(const JobSpec& job, std::span<const std::uint32_t> settled, TimePoint now) {
  state_->books.queue.add(job, settled, now);
  state_->books.stir_all = true;
}

void Scheduler::cancel_job(JobId job, TimePoint now) {
  state_->books.drop_job(job, now);
  std::erase_if(state_->books.decisions, [&](const Decision& decision) {
    const auto* failure = std::get_if<decision::Fail>(&decision);
    return failure != nullptr && failure->partition.job == job;
  });
}

void Scheduler::node_joined(NodeId node, const NodeFacts& facts, std::span<const HeldAttempt> held,
                            TimePoint now) {
  state_->health.join(state_->books.node(node), facts, held, now);
}

void Scheduler::node_reported(NodeId node, const NodeReport& report, TimePoint now) {
  if (Node* known = state_->present(node)) state_->health.hear(*known, report, now);
}

void Scheduler::node_forecast(NodeId node, const Forecast& forecast, TimePoint now) {
  Node* known = state_->present(node);
  if (known == nullptr) return;
  known->work.note_forecast(forecast, state_->books.circuits, now);
  if (known->has_room(Priority::low)) state_->books.stir(*known);
}

void Scheduler::node_left(NodeId node, TimePoint now) {
  if (Node* known = state_->present(node)) state_->health.lose(*known, "its connection closed", now);
}

void Scheduler::set_draining(NodeId node, bool draining, TimePoint now) {
  Node& known = state_->books.node(node);
  known.draining = draining;
  if (draining) state_->books.ask_all_back(known);
  state_->books.restate(known, now);
}

void Scheduler::quarantine(NodeId node, std::string reason, TimePoint now) {
  state_->health.quarantine(state_->books.node(node), std::move(reason), now);
}

void Scheduler::remove_node(NodeId node, TimePoint now) {
  scheduling::Books& books = state_->books;
  Node* known = books.find(node);
  if (known == nullptr) return;
  while (!known->work.attempts().empty()) books.detach(*known, known->work.attempts().rbegin()->first, now);
  while (!known->judging.empty()) books.detach(*known, known->judging.rbegin()->first, now);
  known->settle(nullptr);
  books.nodes.erase(node);
  books.stir_all = true;
}

bool Scheduler::attempt_ended(NodeId node, const AttemptResult& result, TimePoint now) {
  Node* known = state_->present(node);
  return known != nullptr && state_->results.attempt_ended(*known, result, now);
}

bool Scheduler::proof_judged(NodeId node, AttemptId attempt, const std::optional<std::string>& fault,
                             TimePoint now) {
  Node* known = state_->books.find(node);
  return known != nullptr && state_->results.proof_judged(*known, attempt, fault, now);
}

void Scheduler::test_judged(NodeId node, bool passed, TimePoint now) {
  if (Node* known = state_->present(node)) state_->health.test_judged(*known, passed, now);
}

std::vector<Decision> Scheduler::decide(TimePoint now) { return state_->decide(now); }

NodeStanding Scheduler::standing(NodeId node) const {
  const Node* known = state_->books.find(node);
  if (known == nullptr) return {};
  return {known->state(), known->reason(), known->work.attempts().size()};
}

std::vector<Prospect> Scheduler::prospects(CircuitId circuit, TimePoint now) const {
  std::vector<Prospect> prospects;
  const scheduling::Circuit& known = state_->books.circuit(circuit);
  for (const auto& [id, node] : state_->books.nodes) {
    const NodeFacts& facts = node.work.facts();
    if (!node.is_ready() || !facts.takes(known.cost.name)) continue;
    prospects.push_back({id, facts.devices, node.work.ahead(Priority::low) + node.work.lateness(now),
                         node.work.speed(known).card_period * static_cast<double>(facts.devices.size()),
                         !node.work.fits(known)});
  }
  return prospects;
}

Seconds Scheduler::key_wait(NodeId node, CircuitId circuit, std::uint64_t key_bytes, TimePoint now) const {
  const scheduling::Books& books = state_->books;
  const auto known = books.circuits.find(circuit);
  const scheduling::Circuit unknown{circuit, {.key_bytes = key_bytes}};
  return books.nodes.at(node).work.key_wait(known != books.circuits.end() ? known->second : unknown, now);
}

std::uint32_t Scheduler::running(JobId job) const {
  const auto* known = state_->books.queue.find(job);
  return known == nullptr ? 0 : known->running;
}

}  // namespace proofmill
