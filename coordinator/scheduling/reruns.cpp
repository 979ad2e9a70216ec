#include "coordinator/scheduling/reruns.hpp"

#include <algorithm>
#include <cmath>

namespace proofmill::scheduling {
namespace {

using Kind = Mark::Kind;

constexpr std::size_t least_tries = 3;
constexpr std::size_t most_crashes = 5;
constexpr std::size_t most_failures = 16;

/// A node's fault may pass, so the same node is not asked again at once.
constexpr Seconds pause_per_failure{1};

constexpr std::size_t strikes_before_isolation = 2;
constexpr std::size_t most_strikes_alone = 12;

/// The chance, at the rate at which nodes are lost anyway, that an input which is given up was innocent.
constexpr double reasonable_doubt = 1e-6;

/// A rerun does not wait for a window that new work keeps full.
constexpr double windows_for_reruns = 2;

// Each partition that has to wait costs a look at every node, so a large farm does not look after every
// event.
constexpr std::size_t free_looks = 100;
constexpr Seconds pause_per_look{2e-4};
constexpr Seconds longest_pause{0.25};

/// How many of a line's newest partitions are asked whether their jobs wait for them alone.
constexpr std::ptrdiff_t newest_looked_at = 16;

std::size_t count(std::span<const Mark> marks, Kind kind) {
  return static_cast<std::size_t>(std::ranges::count(marks, kind, &Mark::kind));
}

const Mark* last_of(std::span<const Mark> marks, Kind kind) {
  const auto mark = std::ranges::find(marks.rbegin(), marks.rend(), kind, &Mark::kind);
  return mark == marks.rend() ? nullptr : &*mark;
}

/// A lost node that is back is as good as any.
std::ptrdiff_t tries_on(std::span<const Mark> marks, const Node& node) {
  return std::ranges::count_if(
      marks, [&](const Mark& mark) { return mark.node == node.id && mark.kind != Kind::lost; });
}

unsigned faults_of(const Node& node, const Circuit& circuit) {
  const Berth* berth = node.work.find(circuit.id);
  return berth != nullptr ? berth->faults : 0;
}

Error given_up(const Error& last, const std::string& why) {
  return {last.kind(), why + ": " + last.what(), last.hint()};
}

Error crash_verdict(std::span<const Mark> marks) {
  return given_up(last_of(marks, Kind::crashed)->cause,
                  "given up after " + std::to_string(count(marks, Kind::crashed)) + " crashes");
}

}  // namespace

void Reruns::advance(TimePoint now) {
  if (now < next_pass_) return;
  reserved_before_ = std::exchange(reserved_, {});
  for (const auto& [id, level] : reserved_before_) {
    if (Node* node = books_.find(id)) {
      node->reserved = false;
      books_.stir(*node);
    }
  }
  for (auto entry = books_.troubled.begin(); entry != books_.troubled.end();) {
    TroubleLine& line = entry->second;
    for (; !line.empty(); line.pop_front()) {
      const auto [id, ticket] = line.front();
      const auto record = books_.partitions.find(id);
      if (record == books_.partitions.end() || record->second.ticket != ticket) continue;
      std::vector<Mark>& marks = record->second.marks;
      // It ages as a job in the queue does.
      Priority level = books_.queue.find(id.job)->level;
      if (level < Priority::high && !marks.empty() && now - marks.back().time >= books_.limits.ageing) {
        level = Priority::high;
      }
      if (!try_case({id, books_.circuit(entry->first.circuit), level, marks, line}, now)) break;
    }
    entry = line.empty() ? books_.troubled.erase(entry) : std::next(entry);
  }
  const std::size_t looks = books_.troubled.size() * books_.nodes.size();
  if (looks > free_looks) next_pass_ = now + std::min(pause_per_look * looks, longest_pause);
}

bool Reruns::try_case(const Case& trial, TimePoint now) {
  std::erase_if(trial.marks, [&](const Mark& mark) {
    const Node* node = books_.find(mark.node);
    return mark.kind == Kind::accused && (node == nullptr || mark.attempt.ended < node->trust.disgraced);
  });
  if (const auto cause = conviction(trial)) {
    books_.fail(trial.id, *cause, now);
    return true;
  }
  if (count(trial.marks, Kind::accused) >= 2) {
    const Mark& repeat = *last_of(trial.marks, Kind::accused);
    if (Node& accuser = books_.node(repeat.node); accuser.connected && !accuser.trust.quarantine) {
      ask_test(trial, accuser, repeat.time, now);
      return false;
    }
  }

  std::vector<Node*> fresh;
  std::vector<Node*> tried;
  for (auto& [id, node] : books_.nodes) {
    if (!node.is_ready() || !node.work.fits(trial.circuit)) continue;
    (tries_on(trial.marks, node) == 0 ? fresh : tried).push_back(&node);
  }
  const auto is_ailing = [&](const Node* node) { return faults_of(*node, trial.circuit) >= least_tries; };
  if (!std::ranges::all_of(fresh, is_ailing)) std::erase_if(fresh, is_ailing);
  if (!fresh.empty()) return place(trial, std::move(fresh), false, now);
  if (!tried.empty()) return try_again(trial, std::move(tried), now);
  const auto cause = books_.too_large_for_all(trial.circuit, now);
  if (cause) books_.fail(trial.id, *cause, now);
  return cause.has_value();
}

bool Reruns::try_again(const Case& trial, std::vector<Node*> nodes, TimePoint now) {
  for (const Mark& mark : trial.marks) {
    const auto accuser = std::ranges::find(nodes, mark.node, &Node::id);
    if (mark.kind != Kind::accused || accuser == nodes.end() || tries_on(trial.marks, **accuser) > 1)
      continue;
    if ((*accuser)->trust.tested > mark.attempt.ended) return place(trial, {*accuser}, true, now);
    ask_test(trial, **accuser, mark.time, now);
    return false;
  }
  if (count(trial.marks, Kind::crashed) >= least_tries) {
    books_.fail(trial.id, crash_verdict(trial.marks), now);
    return true;
  }
  if (const Mark* failure = last_of(trial.marks, Kind::failed)) {
    const std::size_t failures = count(trial.marks, Kind::failed);
    if (failures >= least_tries) {
      if (books_.expects_node(trial.circuit, trial.marks, now)) return false;
      books_.fail(trial.id, Error(failure->cause), now);
      return true;
    }
    if (now - failure->time < pause_per_failure * static_cast<double>(failures)) return false;
  }
  const auto tries = [&](const Node* node) { return tries_on(trial.marks, *node); };
  const std::ptrdiff_t fewest = tries(std::ranges::min(nodes, {}, tries));
  std::erase_if(nodes, [&](const Node* node) { return tries(node) > fewest; });
  return place(trial, std::move(nodes), false, now);
}

bool Reruns::place(const Case& trial, std::vector<Node*> nodes, bool after_test, TimePoint now) {
  std::erase_if(nodes, [&](const Node* node) {
    return node->reserved || now < node->rests_until || has_better_to_do(*node, trial.level, now);
  });
  const bool alone =
      count(trial.marks, Kind::lost) + count(trial.marks, Kind::stalled) >= strikes_before_isolation;
  Node* best = nullptr;
  std::pair<unsigned, TimePoint> best_score;
  for (Node* node : nodes) {
    if (!node->has_room(trial.level, windows_for_reruns) || node->runs_suspect()) continue;
    if (alone && !node->work.attempts().empty()) continue;
    // Its suspect may come later in this pass, and would only ask for this one back.
    const auto held_for = reserved_before_.find(node->id);
    if (!alone && held_for != reserved_before_.end() && held_for->second >= trial.level) continue;
    const std::pair score{faults_of(*node, trial.circuit),
                          node->work.finish(trial.circuit, trial.level, now)};
    if (best != nullptr && score >= best_score) continue;
    best = node;
    best_score = score;
  }
  if (best == nullptr) {
    if (alone) reserve(trial, std::move(nodes));
    return false;
  }
  if (alone) best->settle(nullptr);
  books_.assign(*best,
                {.partition = trial.id,
                 .circuit = trial.circuit.id,
                 .priority = trial.level,
                 .after_test = after_test,
                 .alone = alone},
                now);
  return true;
}

// Partitions of jobs that have other work to do can wait, and share a test.
void Reruns::ask_test(const Case& trial, Node& node, TimePoint wanted_since, TimePoint now) {
  const auto holds_up_its_job = [&](const TroubleLine::value_type& entry) {
    const JobQueue::Job* job = books_.queue.find(entry.first.job);
    return job != nullptr && job->waiting == 0 && job->running == 0;
  };
  const TroubleLine& line = trial.alike;
  if (holds_up_its_job(line.front()) ||
      std::any_of(line.end() - std::min(std::ssize(line), newest_looked_at), line.end(), holds_up_its_job)) {
    health_.ask_test_now(node, now);
  } else {
    health_.ask_test(node, wanted_since, now);
  }
}

bool Reruns::has_better_to_do(const Node& node, Priority level, TimePoint now) {
  for (const Priority above : priorities_downwards) {
    if (above == level) break;
    for (const auto& [id, line] : books_.queue.lines(above)) {
      if (node.serves(books_.circuit(id), now)) return true;
    }
  }
  return false;
}

std::optional<Error> Reruns::conviction(const Case& trial) {
  bool is_repeat = false;
  for (const Mark& mark : trial.marks) {
    if (mark.kind != Kind::accused || !std::exchange(is_repeat, true)) continue;
    const Trust& trust = books_.node(mark.node).trust;
    if (mark.attempt.after_test || std::max(trust.proved, trust.tested) > mark.attempt.ended)
      return mark.cause;
  }
  if (count(trial.marks, Kind::crashed) >= most_crashes) return crash_verdict(trial.marks);
  if (count(trial.marks, Kind::failed) >= most_failures) return last_of(trial.marks, Kind::failed)->cause;
  return conviction_by_losses(trial);
}

std::optional<Error> Reruns::conviction_by_losses(const Case& trial) {
  const double hazard = health_.hazard(strikes_before_isolation);
  std::size_t alone = 0;
  double doubt = 1;
  const Mark* last = nullptr;
  for (const Mark& mark : trial.marks) {
    if (!mark.attempt.alone || (mark.kind != Kind::lost && mark.kind != Kind::stalled)) continue;
    // An innocent attempt is exposed for as long as it should take. A stall is no matter of chance.
    const Seconds exposure = mark.attempt.due - mark.attempt.assigned.value_or(mark.time);
    const Seconds lasted = mark.time - mark.attempt.assigned.value_or(mark.time);
    doubt *= mark.kind == Kind::stalled ? 0 : -std::expm1(-hazard * std::max(exposure, lasted).count());
    ++alone;
    last = &mark;
  }
  if (last == nullptr || alone < least_tries || (doubt > reasonable_doubt && alone < most_strikes_alone)) {
    return std::nullopt;
  }
  return given_up(last->cause, "given up after it stopped a worker " + std::to_string(alone) +
                                   " times with nothing else running");
}

void Reruns::reserve(const Case& trial, std::vector<Node*> nodes) {
  // Suspects get at most a quarter of the nodes, so that other work goes on.
  const std::size_t most = std::max<std::size_t>(nodes.size() / 4, 1);
  const auto taken =
      reserved_.size() + static_cast<std::size_t>(std::ranges::count_if(nodes, &Node::runs_suspect));
  std::erase_if(nodes, [](const Node* node) { return node->runs_suspect(); });
  const std::size_t wanted = std::min({trial.alike.size(), most - std::min(most, taken), nodes.size()});
  std::ranges::partial_sort(
      nodes, nodes.begin() + static_cast<std::ptrdiff_t>(wanted), {},
      [](const Node* node) { return std::pair{node->work.attempts().size(), node->id}; });
  for (Node* node : std::span(nodes).first(wanted)) {
    node->reserved = true;
    node->settle(nullptr);
    reserved_.emplace(node->id, trial.level);
    books_.ask_all_back(*node, trial.level);
  }
}

}  // namespace proofmill::scheduling
