#include "actors/coordinator_actor.hpp"

#include <caf/all.hpp>
#include <map>

#include "actors/crew.hpp"
#include "actors/messages.hpp"
#include "coordinator/verification.hpp"

namespace proofmill {
namespace {

class CoordinatorActor final : public caf::event_based_actor {
 public:
  CoordinatorActor(caf::actor_config& config, NodeLink link, unsigned verifier_count)
      : caf::event_based_actor(config), link_(std::move(link)), verifier_count_(verifier_count) {}

  caf::behavior make_behavior() override {
    node_ = std::exchange(link_.spawn, nullptr)(this);
    verifiers_ = spawn_crew(this, verifier_count_);
    scheduler_.add_node(link_.slots);
    return {
        [this](message::AddCircuit& request) { add_circuit(request); },
        [this](const message::KeyLoaded& answer) { send(take(adders_, answer.circuit), answer); },
        [this](message::Submit& request) { submit(request.job); },
        [this](AttemptResult& ended) { verify(ended); },
        [](const NodeReport&) {},
        [](const message::NodeBroken&) {},
        [this](message::PartitionEnded& ended) { settle(ended); },
    };
  }

  /// The node and the crew point back at this actor, so they are let go here and not in the destructor.
  void on_exit() override {
    node_ = nullptr;
    verifiers_ = nullptr;
  }

 private:
  template <class Id>
  static caf::actor take(std::map<Id, caf::actor>& clients, Id id) {
    return std::move(clients.extract(id).mapped());
  }

  caf::actor client() { return caf::actor_cast<caf::actor>(current_sender()); }

  void add_circuit(message::AddCircuit& request) {
    const auto circuit = static_cast<CircuitId>(circuits_.size());
    circuits_.emplace(circuit, request);
    adders_.emplace(circuit, client());
    send(node_, message::Preload{circuit, request.source});
  }

  void submit(Job& job) {
    try {
      if (!circuits_.contains(job.circuit)) throw bad_input("the job names a circuit that was never added");
      const auto partitions = static_cast<std::uint32_t>(job.inputs.size());
      const JobId id = jobs_.open(std::move(job));
      submitters_.emplace(id, client());
      scheduler_.add_job(id, partitions);
    } catch (const Error& error) {
      send(client(), message::JobEnded{error});
    }
    dispatch();
  }

  void dispatch() {
    for (const Turn& assignment : scheduler_.dispatch()) {
      const Job& job = jobs_.job(assignment.partition.job);
      send(node_, message::StartAttempt{{assignment.attempt, assignment.partition, job.circuit},
                                        circuits_.at(job.circuit).source,
                                        job.inputs[assignment.partition.index].source});
    }
  }

  void verify(AttemptResult& ended) {
    const auto partition = scheduler_.end_attempt(ended.attempt);
    if (!partition) return;
    const Job& job = jobs_.job(partition->job);
    auto check = [id = *partition, verifier = circuits_.at(job.circuit).verifier,
                  input = job.inputs[partition->index], outcome = std::move(ended)] {
      return caf::make_message(message::PartitionEnded{id, verify_result(*verifier, input.signals, outcome)});
    };
    send(verifiers_, CrewTask{std::move(check), this});
    dispatch();
  }

  void settle(message::PartitionEnded& ended) {
    if (auto outcomes = jobs_.settle(ended.partition, std::move(ended.outcome))) {
      send(take(submitters_, ended.partition.job), message::JobEnded{std::move(*outcomes)});
    }
  }

  NodeLink link_;
  unsigned verifier_count_;
  caf::actor node_;
  caf::actor verifiers_;
  Turns scheduler_;
  JobBook jobs_;
  std::map<CircuitId, message::AddCircuit> circuits_;
  std::map<CircuitId, caf::actor> adders_;
  std::map<JobId, caf::actor> submitters_;
};

}  // namespace

caf::actor spawn_coordinator(caf::actor_system& system, const NodeLink& node, unsigned verifiers) {
  return system.spawn<CoordinatorActor>(node, verifiers);
}

}  // namespace proofmill
