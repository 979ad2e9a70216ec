#include "actors/node_actor.hpp"

#include <caf/all.hpp>

#include "actors/crew.hpp"
#include "actors/engine_actor.hpp"
#include "actors/messages.hpp"

namespace proofmill {

caf::behavior node_actor(caf::event_based_actor* self, const caf::actor& coordinator,
                         const std::shared_ptr<Engine>& engine) {
  const caf::actor device = self->spawn<caf::linked>(engine_actor, caf::actor(self), engine);
  const caf::actor synthesis = spawn_crew(self, engine->concurrency());
  const WitnessAllocator allocate = engine->witness_allocator();
  return {
      [=](message::LoadKey& request) { self->send(device, std::move(request)); },
      [=](message::KeyLoaded& answer) { self->send(coordinator, std::move(answer)); },
      [=](message::StartAttempt& start) {
        auto synthesise = [allocate, start = std::move(start)] {
          try {
            return caf::make_message(
                message::Prove{start.attempt, start.circuit, start.input->synthesise(allocate)});
          } catch (...) {
            return caf::make_message(message::AttemptEnded{start.attempt, current_error()});
          }
        };
        self->send(synthesis, CrewTask{std::move(synthesise), self});
      },
      [=](message::Prove& request) { self->send(device, std::move(request)); },
      [=](message::AttemptEnded& answer) { self->send(coordinator, std::move(answer)); },
  };
}

}  // namespace proofmill
