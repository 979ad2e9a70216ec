#include "coordinator/scheduling/results.hpp"

#include <algorithm>
#include <cmath>

namespace proofmill::scheduling {
namespace {

/// A node that gives work back unasked is stopping, and would give back the next as fast as it came.
constexpr Seconds rest_after_return{0.5};

/// One that gives a cause has no room for that circuit while others use its card, and goes on with the rest.
constexpr Seconds rest_while_occupied{5};

/// A node that keeps failing what others then prove gets none of that circuit for a while.
constexpr unsigned faults_before_rest = 3;
constexpr Seconds longest_rest{300};

}  // namespace

Error invalid_proof(const std::string& fault) {
  return {ErrorKind::rejected, "the witness does not satisfy the circuit: " + fault};
}

bool Results::attempt_ended(Node& node, const AttemptResult& result, TimePoint now) {
  const AttemptId id = result.attempt;
  const auto held = node.work.attempts().find(id);
  if (held == node.work.attempts().end()) return false;
  held->second.ended = books_.next_event();
  const Attempt attempt = held->second;
  const Circuit& circuit = books_.circuit(attempt.circuit);
  node.heard = now;
  if (result.ending != Ending::returned) node.progressed = now;

  if (result.partition != attempt.partition) {
    went_wrong(node, id, attempt, Mark::Kind::failed,
               environment_error("a node answered for another partition"), now);
    return false;
  }
  const auto cause = [&] {
    return result.error.value_or(environment_error("a node failed, and did not say why"));
  };
  switch (result.ending) {
    case Ending::proved:
      node.judging.emplace(id, node.work.release(id, now));
      node.work.note_proof(circuit, attempt, now);
      books_.stir(node);
      health_.check_oldest(node, now);
      return true;
    case Ending::refused: went_wrong(node, id, attempt, Mark::Kind::accused, cause(), now); break;
    case Ending::crashed: went_wrong(node, id, attempt, Mark::Kind::crashed, cause(), now); break;
    case Ending::too_large:
      node.work.berth(circuit).too_large = cause();
      if (node.home == &circuit) node.settle(nullptr);
      books_.detach(node, id, now);
      break;
    case Ending::returned:
      if (result.error && !books_.limits.second_opinion) {
        went_wrong(node, id, attempt, Mark::Kind::failed, cause(), now);
        break;
      }
      if (result.error) {
        Berth& berth = node.work.berth(circuit);
        berth.rests_until = std::max(berth.rests_until, now + rest_while_occupied);
        if (node.home == &circuit) node.settle(nullptr);
      } else if (!attempt.asked_back) {
        node.rests_until = now + rest_after_return;
        node.settle(nullptr);
      }
      books_.detach(node, id, now);
      break;
    default: went_wrong(node, id, attempt, Mark::Kind::failed, cause(), now);
  }
  return false;
}

bool Results::proof_judged(Node& node, AttemptId id, const std::optional<std::string>& fault, TimePoint now) {
  const auto judged = node.judging.find(id);
  if (judged == node.judging.end()) return false;
  const Attempt attempt = judged->second;
  if (fault) {
    went_wrong(node, id, attempt, Mark::Kind::accused, invalid_proof(*fault), now);
    return false;
  }
  node.trust.proved = std::max(node.trust.proved, attempt.ended);
  Berth& berth = node.work.berth(books_.circuit(attempt.circuit));
  berth.faults = berth.proven_faults = 0;

  const std::vector<Mark> marks = std::move(books_.partitions.at(attempt.partition).marks);
  books_.close(attempt.partition, now);
  for (const Mark& mark : marks) {
    if (mark.node != node.id || mark.kind == Mark::Kind::accused || mark.kind == Mark::Kind::lost)
      blame(mark, now);
  }
  return true;
}

void Results::went_wrong(Node& node, AttemptId id, const Attempt& attempt, Mark::Kind kind,
                         const Error& cause, TimePoint now) {
  if (kind != Mark::Kind::accused) ++node.work.berth(books_.circuit(attempt.circuit)).faults;
  books_.detach_marked(node, id, kind, cause, now);
  if (!books_.limits.second_opinion && kind != Mark::Kind::crashed)
    books_.fail(attempt.partition, cause, now);
}

void Results::blame(const Mark& mark, TimePoint now) {
  if (mark.kind == Mark::Kind::lost && mark.attempt.alone) health_.count_chance_loss();
  Node* node = books_.find(mark.node);
  if (node == nullptr) return;
  if (mark.kind == Mark::Kind::accused && mark.attempt.ended > node->trust.disgraced) {
    health_.quarantine(*node, "it was wrong about a partition that was then proved", now);
  } else if (mark.kind == Mark::Kind::failed || mark.kind == Mark::Kind::crashed) {
    const Circuit& circuit = books_.circuit(mark.attempt.circuit);
    Berth& berth = node->work.berth(circuit);
    // Each rest answers for all that failed before it ended.
    if (berth.faults == 0 || mark.time < berth.rests_until || ++berth.proven_faults < faults_before_rest)
      return;
    const unsigned doublings = std::min(berth.proven_faults - faults_before_rest, 10U);
    berth.rests_until = now + std::min(Seconds{std::exp2(doublings)}, longest_rest);
    if (node->home == &circuit) node->settle(nullptr);
  }
}

}  // namespace proofmill::scheduling
