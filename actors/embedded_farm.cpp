#include "actors/embedded_farm.hpp"

#include <algorithm>
#include <caf/all.hpp>

#include "actors/coordinator_actor.hpp"
#include "actors/messages.hpp"
#include "actors/node_actor.hpp"
#include "base/parallel.hpp"
#include "proofs/groth16/verifier.hpp"
#include "proofs/held_key.hpp"

namespace proofmill {
namespace {

struct Config : caf::actor_system_config {
  Config() {
    // Handlers only pass messages on, and this policy sleeps when there are none, where the default polls.
    set("scheduler.policy", caf::atom("sharing"));
    set("scheduler.max-threads", 1);
  }
};

}  // namespace

struct EmbeddedFarm::Actors {
  Config config;
  caf::actor_system system{config};
  caf::actor coordinator;

  template <class Answer, class Request>
  Answer ask(Request request) {
    const caf::scoped_actor client(system);
    client->monitor(coordinator);
    client->send(coordinator, std::move(request));
    std::optional<Answer> answer;
    client->receive([&](Answer& received) { answer = std::move(received); }, [](const caf::down_msg&) {});
    client->demonitor(coordinator);
    if (!answer) throw environment_error("the prover's actors stopped unexpectedly");
    return std::move(*answer);
  }
};

EmbeddedFarm::EmbeddedFarm(NodeSetup setup) : actors_(std::make_unique<Actors>()) {
  const auto engine = setup.engines.front();
  const auto spawn = [setup = std::move(setup)](caf::event_based_actor* coordinator) {
    return spawn_node(coordinator, setup);
  };
  // Only a card makes proofs faster than one thread verifies them.
  const unsigned verifiers = std::min(thread_count(), engine->concurrency());
  actors_->coordinator = spawn_coordinator(actors_->system, {spawn, 2 * engine->concurrency()}, verifiers);
}

// The exit spreads along the links, and the system's destructor waits for every actor.
EmbeddedFarm::~EmbeddedFarm() { caf::anon_send_exit(actors_->coordinator, caf::exit_reason::user_shutdown); }

CircuitId EmbeddedFarm::add_circuit(std::shared_ptr<const groth16::AnyKey> key, KeyUse use) {
  auto verifier = groth16::make_verifier(groth16::verifying_key(*key));
  return add_circuit(hand_over_key(std::move(key), use), std::move(verifier));
}

CircuitId EmbeddedFarm::add_circuit(std::shared_ptr<const CircuitSource> source,
                                    std::shared_ptr<const Verifier> verifier) {
  const auto loaded =
      actors_->ask<message::KeyLoaded>(message::AddCircuit{std::move(source), std::move(verifier)});
  if (loaded.failure) throw Error(*loaded.failure);
  return loaded.circuit;
}

std::vector<Outcome> EmbeddedFarm::run(Job job) {
  return unwrap(actors_->ask<message::JobEnded>(message::Submit{std::move(job)}).outcomes);
}

}  // namespace proofmill
