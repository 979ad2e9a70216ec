#include "coordinator/scheduling/books.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace proofmill::scheduling {
namespace {

/// For how long work that only an absent node might do waits for it before it fails.
constexpr Seconds longest_absence{60};

}  // namespace

NodeState Node::state() const {
  if (!connected) return NodeState::lost;
  if (trust.quarantine) return NodeState::quarantined;
  return draining ? NodeState::draining : NodeState::ready;
}

std::string Node::reason() const { return connected ? trust.quarantine.value_or("") : loss; }

bool Node::runs_suspect() const {
  return work.attempts().size() == 1 && work.attempts().begin()->second.alone;
}

bool Node::serves(const Circuit& circuit, TimePoint now) const {
  if (!is_ready() || reserved || now < rests_until || !work.fits(circuit)) return false;
  const Berth* berth = work.find(circuit.id);
  return berth == nullptr || now >= berth->rests_until;
}

bool Node::has_room(Priority level, double windows) const {
  if (runs_suspect() && level != Priority::critical) return false;
  if (static_cast<double>(std::max(work.attempts().size(), judging.size())) >= 2 * max_window) return false;
  return work.load(level) < windows - 1e-9;
}

void Node::settle(Circuit* circuit) {
  if (home != nullptr) home->rate = --home->servers == 0 ? 0 : std::max(home->rate - home_rate, 0.0);
  if (circuit != home) stay = {};
  home = circuit;
  if (home == nullptr) return;
  home_rate = Seconds{1} / work.speed(*home).period();
  home->rate += home_rate;
  ++home->servers;
}

Node* Books::find(NodeId id) {
  const auto entry = nodes.find(id);
  return entry == nodes.end() ? nullptr : &entry->second;
}

Node& Books::node(NodeId id) {
  Node& node = nodes[id];
  node.id = id;
  return node;
}

Circuit& Books::circuit(CircuitId id) {
  Circuit& circuit = circuits[id];
  circuit.id = id;
  return circuit;
}

void Books::assign(Node& node, const Attempt& attempt, TimePoint now) {
  // A node may have claimed, on joining, a number that was not yet given out.
  AttemptId id{next_attempt_++};
  while (node.work.attempts().contains(id) || node.judging.contains(id)) id = AttemptId{next_attempt_++};

  if (attempt.priority != Priority::low && node.work.load(Priority::low) > node.work.load(attempt.priority) &&
      !node.has_room(Priority::low)) {
    // What it displaces would wait there while other nodes might be free.
    for (auto& [held_id, held] : std::views::reverse(node.work.attempts())) {
      if (held.priority >= attempt.priority || held.asked_back) continue;
      ask_back(node, held_id, held);
      break;
    }
  }
  attach(node, id, attempt, now);
  decisions.emplace_back(decision::Assign{node.id, id, attempt.partition, attempt.priority});
}

void Books::attach(Node& node, AttemptId id, const Attempt& attempt, TimePoint now) {
  Partition& partition = partitions[attempt.partition];
  if (partition.attempts.empty()) ++queue.find(attempt.partition.job)->running;
  partition.attempts.emplace_back(node.id, id);
  partition.ticket = 0;
  if (node.work.attempts().empty()) node.progressed = now;
  if (node.runs_suspect()) node.work.attempts().begin()->second.alone = false;
  node.work.hold(id, attempt, circuit(attempt.circuit), now);
}

void Books::detach(Node& node, AttemptId id, TimePoint now) {
  const Attempt attempt =
      node.judging.contains(id) ? node.judging.extract(id).mapped() : node.work.release(id, now);
  stir(node);
  Partition& partition = partitions.at(attempt.partition);
  std::erase(partition.attempts, std::pair{node.id, id});
  if (!partition.attempts.empty()) return;

  JobQueue::Job& job = *queue.find(attempt.partition.job);
  --job.running;
  if (partition.marks.empty()) {
    partitions.erase(attempt.partition);
    queue.put_back(attempt.partition, now);
    stir_all = true;
    return;
  }
  Trouble trouble{rank(Priority::critical) - rank(job.level), attempt.circuit};
  for (const Mark& mark : partition.marks) {
    trouble.marks.emplace_back(mark.kind, mark.kind == Mark::Kind::lost ? NodeId{} : mark.node);
  }
  partition.ticket = next_event();
  troubled[std::move(trouble)].emplace_back(attempt.partition, partition.ticket);
}

void Books::detach_marked(Node& node, AttemptId id, Mark::Kind kind, const Error& cause, TimePoint now) {
  const Attempt& attempt = (node.judging.contains(id) ? node.judging : node.work.attempts()).at(id);
  partitions.at(attempt.partition).marks.push_back({kind, node.id, id, attempt, now, cause});
  detach(node, id, now);
}

void Books::ask_back(const Node& node, AttemptId id, Attempt& attempt) {
  if (!std::exchange(attempt.asked_back, true)) decisions.emplace_back(decision::Withdraw{node.id, id, true});
}

void Books::ask_all_back(Node& node, Priority up_to) {
  // The newest first, or each that went would let the next begin.
  for (auto& [id, attempt] : std::views::reverse(node.work.attempts())) {
    if (attempt.priority <= up_to) ask_back(node, id, attempt);
  }
}

void Books::close(PartitionId partition, TimePoint now) {
  if (const auto record = partitions.extract(partition)) {
    if (!record.mapped().attempts.empty()) --queue.find(partition.job)->running;
    withdraw_all(record.mapped(), now);
  }
  queue.settle(partition);
}

void Books::fail(PartitionId partition, const Error& cause, TimePoint now) {
  decisions.emplace_back(decision::Fail{partition, cause});
  close(partition, now);
}

void Books::drop_job(JobId job, TimePoint now) {
  for (auto record = partitions.lower_bound({job, 0});
       record != partitions.end() && record->first.job == job;) {
    withdraw_all(record->second, now);
    record = partitions.erase(record);
  }
  queue.remove(job);
}

void Books::stir(Node& node) {
  if (!std::exchange(node.stirred, true)) stirred.push_back(node.id);
}

void Books::restate(Node& node, TimePoint now) {
  if (node.is_ready()) {
    node.absent_since.reset();
  } else {
    node.absent_since = node.absent_since.value_or(now);
    node.settle(nullptr);
  }
  restated.push_back(node.id);
  stir_all = true;
}

bool Books::expects_node(const Circuit& circuit, std::span<const Mark> tried, TimePoint now) const {
  if (!limits.second_opinion) return false;
  if (now - first_join.value_or(now) < limits.lease) return true;
  return std::ranges::any_of(nodes, [&](const auto& entry) {
    const Node& node = entry.second;
    return node.absent_since && now - *node.absent_since < longest_absence && node.work.fits(circuit) &&
           std::ranges::none_of(
               tried,
               [&](const Mark& mark) { return mark.node == node.id && mark.kind == Mark::Kind::failed; });
  });
}

std::optional<Error> Books::too_large_for_all(const Circuit& circuit, TimePoint now) const {
  std::optional<Error> cause;
  for (const auto& [id, node] : nodes) {
    if (!node.is_ready()) continue;
    if (node.work.fits(circuit)) return std::nullopt;
    if (const Berth* berth = node.work.find(circuit.id); berth != nullptr && !cause) cause = berth->too_large;
  }
  return cause && !expects_node(circuit, {}, now) ? cause : std::nullopt;
}

void Books::withdraw_all(const Partition& partition, TimePoint now) {
  for (const auto& [holder, id] : partition.attempts) {
    Node& node = nodes.at(holder);
    stir(node);
    if (node.judging.erase(id) > 0) continue;
    node.work.note_overtaken(circuit(node.work.attempts().at(id).circuit), id, now);
    node.work.release(id, now);
    decisions.emplace_back(decision::Withdraw{holder, id});
  }
}

}  // namespace proofmill::scheduling
