#include "actors/node_actor.hpp"

#include <caf/all.hpp>

#include "actors/crew.hpp"
#include "actors/node_messages.hpp"
#include "worker/key_cache.hpp"

namespace proofmill {
namespace {

caf::behavior node_actor(caf::event_based_actor* self, const caf::actor& owner, const NodeSetup& setup) {
  const auto engine = setup.engines.front();
  const auto keys = std::make_shared<KeyCache>(engine);
  const caf::actor crew = spawn_crew(self, 2 * engine->concurrency());
  return {
      [=](message::Preload& request) {
        auto load = [keys, request = std::move(request)] {
          message::KeyLoaded answer{request.id, std::nullopt};
          try {
            keys->load(request.id, request.circuit->read_key(), request.circuit->facts().use);
          } catch (...) {
            answer.failure = current_error();
          }
          return caf::make_message(std::move(answer));
        };
        self->send(crew, CrewTask{std::move(load), owner});
      },
      [=](message::StartAttempt& start) {
        auto prove = [keys, allocate = engine->witness_allocator(), start = std::move(start)] {
          AttemptResult result{start.work.attempt, start.work.partition, Ending::proved};
          try {
            const SynthesisContext context{[&](std::size_t bytes) { return WitnessBuffer{allocate(bytes)}; }};
            const PackedWitness witness = start.input->synthesise(context).witness;
            Proved proved = keys->prover(start.work.circuit)->prove(witness);
            result.proof = std::move(proved.proof);
            result.signals = witness.public_signals(start.circuit->facts().shape.public_signals);
            result.trace.phases = std::move(proved.phases);
          } catch (...) {
            result.error = current_error();
            result.ending = result.error->kind() == ErrorKind::environment ? Ending::failed : Ending::refused;
          }
          return caf::make_message(std::move(result));
        };
        self->send(crew, CrewTask{std::move(prove), owner});
      },
  };
}

}  // namespace

caf::actor spawn_node(caf::event_based_actor* owner, NodeSetup setup) {
  return owner->spawn<caf::linked>(node_actor, caf::actor(owner), std::move(setup));
}

}  // namespace proofmill
