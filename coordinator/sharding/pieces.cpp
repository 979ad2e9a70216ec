#include "coordinator/sharding/pieces.hpp"

#include <fmt/core.h>

#include "proofs/groth16/slice.hpp"

namespace proofmill::sharding {
namespace {

/// No job of the journal's has it.
constexpr std::uint64_t piece_bit = std::uint64_t{1} << 63;

CircuitCost cost_of_piece(CircuitCost cost, const ShardTask& task, std::optional<NodeId> host) {
  const bool sums = task.kind == ShardTask::Kind::sum;
  cost.key_bytes = sums ? groth16::slice_bytes(cost.key_bytes, task.share) : 0;
  cost.domain = static_cast<std::uint64_t>(static_cast<double>(cost.domain) *
                                           cost_of(sums ? task.share : groth16::Share{0, 0}));
  cost.host = host;
  return cost;
}

/// For logs and the timeline: "job/3:25%" is the shard of partition 3 that starts a quarter of the way in.
std::string name_of_piece(const std::string& job, std::uint32_t partition, const ShardTask& task) {
  const std::string part = task.kind == ShardTask::Kind::sum
                               ? fmt::format("{:.3g}%", 100.0 * task.share.begin / groth16::Share::whole)
                               : "witness";
  const std::string suffix = fmt::format("/{}:{}", partition, part);
  return job.substr(0, max_name_bytes - suffix.size()) + suffix;
}

}  // namespace

Piece Pieces::open(const OpenJob& whole, std::uint32_t partition, const ShardTask& task,
                   std::optional<NodeId> host, const std::optional<SharedWitness>& witness, TimePoint now) {
  const std::shared_ptr<OpenJob> job = whole.piece(partition, task, witness);
  job->spec = {JobId{piece_bit | next_number_++}, circuit_of(whole.spec.circuit, task), whole.spec.priority,
               1};
  job->name = name_of_piece(whole.name, partition, task);
  ++circuits_.try_emplace(job->spec.circuit, whole.spec.circuit, task).first->second.pieces;
  scheduler_.add_circuit(job->spec.circuit,
                         cost_of_piece(whole.sharding.value_or(Sharding{}).cost, task, host));
  scheduler_.add_job(job->spec, {}, now);
  open_.emplace(job->spec.id, Entry{job, {whole.spec.id, partition}});
  return {job->spec.id, task};
}

void Pieces::close(const Piece& piece, TimePoint now) {
  scheduler_.cancel_job(piece.id, now);
  if (const auto entry = open_.extract(piece.id)) --circuits_.at(entry.mapped().job->spec.circuit).pieces;
}

void Pieces::accuse(Piece& piece, const std::string& fault, TimePoint now, std::optional<AttemptId> only) {
  for (Answer& answer : piece.answers) {
    if (only.value_or(answer.attempt) != answer.attempt || std::exchange(answer.accused, true)) continue;
    [[maybe_unused]] const bool is_final = scheduler_.proof_judged(answer.node, answer.attempt, fault, now);
  }
}

std::optional<NodeId> Pieces::find_untried(const Piece& piece, TimePoint now) const {
  for (const Prospect& prospect : scheduler_.prospects(open_.at(piece.id).job->spec.circuit, now)) {
    if (!prospect.too_large &&
        std::ranges::find(piece.answers, prospect.node, &Answer::node) == piece.answers.end())
      return prospect.node;
  }
  return std::nullopt;
}

void Pieces::vindicate(const Piece& piece, const Answer& right, TimePoint now) {
  // The scheduler would take a verdict after an accusation for proof against the accused.
  if (std::ranges::none_of(piece.answers, &Answer::accused)) {
    [[maybe_unused]] const bool is_final =
        scheduler_.proof_judged(right.node, right.attempt, std::nullopt, now);
  }
  close(piece, now);
  for (const Answer& answer : piece.answers) {
    if (answer.result == right.result) continue;
    const NodeStanding standing = scheduler_.standing(answer.node);
    const bool is_forgotten = standing.state == NodeState::lost && standing.reason.empty();
    if (is_forgotten || standing.state == NodeState::quarantined) continue;
    scheduler_.quarantine(answer.node, "it was wrong about a shard of a proof that was then made", now);
  }
}

const Pieces::Entry* Pieces::find(JobId id) const {
  const auto found = open_.find(id);
  return found == open_.end() ? nullptr : &found->second;
}

std::vector<CircuitId> Pieces::collect(const Planner& planner) {
  std::vector<CircuitId> unused;
  std::erase_if(circuits_, [&](const auto& entry) {
    const auto& [id, circuit] = entry;
    if (circuit.pieces > 0 || planner.is_planned(circuit.whole, circuit.task)) return false;
    scheduler_.remove_circuit(id);
    unused.push_back(id);
    return true;
  });
  return unused;
}

std::map<CircuitId, std::pair<CircuitId, groth16::Share>> Pieces::slices() const {
  std::map<CircuitId, std::pair<CircuitId, groth16::Share>> slices;
  for (const auto& [id, circuit] : circuits_) {
    if (circuit.task.kind == ShardTask::Kind::sum) slices.try_emplace(id, circuit.whole, circuit.task.share);
  }
  return slices;
}

}  // namespace proofmill::sharding
