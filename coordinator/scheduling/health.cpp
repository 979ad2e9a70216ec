#include "coordinator/scheduling/health.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace proofmill::scheduling {
namespace {

/// The wait for a quarantined node's test doubles with each offence, until it has been right for a while.
constexpr Seconds first_backoff{2};
constexpr Seconds longest_backoff{600};
constexpr Seconds forgiveness{3600};

// A node whose word is needed is tested at once if it is idle. If not, a valid proof may soon speak for it.
constexpr Seconds idle_test_spacing{1};
constexpr Seconds busy_test_spacing{10};
constexpr Seconds busy_test_delay{1};

/// A longer gap between patrols is the coordinator's own pause, and is not held against the nodes.
constexpr Seconds longest_patrol_gap{2};

constexpr Seconds hazard_memory{3600};
constexpr std::size_t most_twins = 3;

std::string in_seconds(Seconds time) { return std::to_string(std::llround(time.count())) + " s"; }

Seconds backoff(const Trust& trust) {
  return std::min(first_backoff * std::exp2(std::min(trust.offences, 20U) - 1.0), longest_backoff);
}

std::vector<AttemptId> ids_of(const std::map<AttemptId, Attempt>& attempts) {
  const auto ids = std::views::keys(attempts);
  return {ids.begin(), ids.end()};
}

}  // namespace

void Health::join(Node& node, const NodeFacts& facts, std::span<const HeldAttempt> held, TimePoint now) {
  lose(node, "it joined again", now);
  books_.first_join = books_.first_join.value_or(now);
  node.connected = true;
  node.heard = node.progressed = node.rests_until = now;
  node.work.reset(facts);
  for (const HeldAttempt& attempt : held) {
    if (node.work.attempts().contains(attempt.attempt) || node.judging.contains(attempt.attempt)) continue;
    if (!adopt(node, attempt, now))
      books_.decisions.emplace_back(decision::Withdraw{node.id, attempt.attempt});
  }
  if (node.draining) books_.ask_all_back(node);
  books_.restate(node, now);
}

bool Health::adopt(Node& node, const HeldAttempt& held, TimePoint now) {
  if (node.trust.quarantine || static_cast<double>(node.work.attempts().size()) >= 2 * max_window)
    return false;
  if (const auto record = books_.partitions.find(held.partition); record != books_.partitions.end()) {
    auto& [attempts, marks, ticket] = record->second;
    const auto is_its_own = [&](const Mark& mark) { return mark.node == node.id && mark.id == held.attempt; };
    // The node lived, so its loss was no strike. Any other mark is this attempt's result, which counts once.
    std::erase_if(marks, [&](const Mark& mark) { return is_its_own(mark) && mark.kind == Mark::Kind::lost; });
    if (std::ranges::any_of(marks, is_its_own) || attempts.size() >= most_twins) return false;
  } else if (!books_.queue.claim(held.partition)) {
    return false;
  }
  const JobQueue::Job& job = *books_.queue.find(held.partition.job);
  books_.attach(node, held.attempt, {held.partition, job.spec.circuit, job.level}, now);
  // When it began is not known, so it says nothing of the node's speed.
  node.work.attempts().at(held.attempt).assigned.reset();
  return true;
}

void Health::hear(Node& node, const NodeReport& report, TimePoint now) const {
  node.heard = now;
  const bool fetches = report.fetched_bytes > std::exchange(node.fetched_bytes, report.fetched_bytes);
  if (fetches || std::ranges::count(report.keys, KeyTier::loading, &KeyState::tier) > 0)
    node.progressed = now;
  node.work.note_keys(report, books_.circuits, now);
}

void Health::lose(Node& node, const std::string& reason, TimePoint now) {
  if (!node.connected) return;
  if (!node.runs_suspect() && !node.draining) ++losses_;
  node.connected = false;
  node.loss = reason;
  node.trust.testing.reset();
  const Error cause = environment_error("its node was lost: " + reason);
  for (const AttemptId id : ids_of(node.work.attempts()))
    books_.detach_marked(node, id, Mark::Kind::lost, cause, now);
  books_.restate(node, now);
}

void Health::relieve(Node& node, TimePoint now) {
  for (const AttemptId id : ids_of(node.work.attempts())) {
    books_.decisions.emplace_back(decision::Withdraw{node.id, id});
    books_.detach(node, id, now);
  }
}

void Health::quarantine(Node& node, std::string reason, TimePoint now) {
  Trust& trust = node.trust;
  if (!trust.quarantine && now - trust.last_offence > forgiveness) trust.offences = 0;
  ++trust.offences;
  trust.last_offence = now;
  trust.disgraced = books_.next_event();
  trust.quarantine = std::move(reason);
  relieve(node, now);
  books_.restate(node, now);
}

void Health::ask_test_now(Node& node, TimePoint now) {
  if (!node.trust.testing) start_test(node, now);
}

void Health::ask_test(Node& node, TimePoint wanted_since, TimePoint now) {
  const bool is_idle = node.work.attempts().empty() && node.judging.empty();
  if (node.trust.testing || (!is_idle && now - wanted_since < busy_test_delay)) return;
  if (node.trust.last_test && now - *node.trust.last_test < (is_idle ? idle_test_spacing : busy_test_spacing))
    return;
  start_test(node, now);
}

void Health::test_judged(Node& node, bool passed, TimePoint now) {
  Trust& trust = node.trust;
  const std::optional<std::uint64_t> began = std::exchange(trust.testing, std::nullopt);
  if (!began) return;
  if (!passed) {
    quarantine(node, "it failed a known-answer test", now);
  } else if (*began > trust.disgraced) {
    trust.tested = *began;
    trust.quarantine.reset();
    books_.restate(node, now);
  }
}

void Health::check_oldest(Node& node, TimePoint now) {
  if (!books_.limits.second_opinion || node.work.attempts().empty()) return;
  const Seconds age = node.work.oldest_age(now);
  if (age <= books_.limits.stall || age <= patience(node)) return;
  const AttemptId id = node.work.attempts().begin()->first;
  const Priority priority = node.work.attempts().begin()->second.priority;
  books_.decisions.emplace_back(decision::Withdraw{node.id, id});
  if (std::ranges::any_of(node.work.attempts(),
                          [&](const auto& other) { return other.second.priority > priority; })) {
    books_.detach(node, id, now);
  } else {
    const Error cause = environment_error("it made no progress for " + in_seconds(age));
    books_.detach_marked(node, id, Mark::Kind::stalled, cause, now);
  }
}

void Health::patrol(TimePoint now) {
  if (!books_.limits.second_opinion) return;
  const Seconds gap = now - std::exchange(last_patrol_, now).value_or(now);
  const Seconds pause = std::max(gap - longest_patrol_gap, Seconds{});
  const double kept = std::exp(-gap / hazard_memory);
  losses_ *= kept;
  node_time_ *= kept;
  for (auto& [id, node] : books_.nodes) {
    if (!node.connected) continue;
    node_time_ += gap;
    node.heard = std::min(node.heard + pause, now);
    node.progressed = std::min(node.progressed + pause, now);
    if (now - node.heard >= books_.limits.lease) {
      lose(node, "it was silent for " + in_seconds(now - node.heard), now);
    } else {
      check_progress(node, now);
    }
  }
}

double Health::hazard(unsigned explained) const {
  return std::max(losses_ - explained, 0.0) / std::max(node_time_.count(), 1e-3);
}

/// Ten times what its oldest attempt should take, and twice as long again for each time that it was given up.
Seconds Health::patience(const Node& node) {
  const Attempt& oldest = node.work.attempts().begin()->second;
  const auto stalls =
      std::ranges::count(books_.partitions.at(oldest.partition).marks, Mark::Kind::stalled, &Mark::kind);
  const Seconds expected = node.work.speed(books_.circuit(oldest.circuit)).latency;
  return std::max(books_.limits.stall, 10 * expected) *
         std::exp2(std::min<double>(static_cast<double>(stalls), 4));
}

void Health::check_progress(Node& node, TimePoint now) {
  const Trust& trust = node.trust;
  const Seconds idle = now - node.progressed;
  if (idle > books_.limits.stall && !node.work.attempts().empty() && idle > patience(node)) {
    const std::string reason = "it made no progress for " + in_seconds(idle);
    for (const AttemptId id : ids_of(node.work.attempts())) {
      books_.decisions.emplace_back(decision::Withdraw{node.id, id});
      books_.detach_marked(node, id, Mark::Kind::stalled, environment_error(reason), now);
    }
    quarantine(node, reason, now);
  } else if (trust.testing) {
    // A test may wait behind long work, which has a deadline of its own.
    const bool is_overdue =
        now - std::max(trust.last_test.value_or(now), node.progressed) > books_.limits.stall;
    if (is_overdue && node.work.attempts().empty()) lose(node, "it did not answer a known-answer test", now);
  } else if (trust.quarantine && now - trust.last_offence >= backoff(trust)) {
    start_test(node, now);
  }
}

void Health::start_test(Node& node, TimePoint now) {
  node.trust.testing = books_.next_event();
  node.trust.last_test = now;
  books_.decisions.emplace_back(decision::Test{node.id});
}

}  // namespace proofmill::scheduling
