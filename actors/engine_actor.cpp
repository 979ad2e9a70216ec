#include "actors/engine_actor.hpp"

#include <caf/all.hpp>

#include "actors/crew.hpp"
#include "actors/messages.hpp"
#include "worker/key_cache.hpp"

namespace proofmill {

caf::behavior engine_actor(caf::event_based_actor* self, const caf::actor& node,
                           const std::shared_ptr<Engine>& engine) {
  const auto keys = std::make_shared<KeyCache>(engine);
  const caf::actor lanes = spawn_crew(self, engine->lanes());
  return {
      [=](message::LoadKey& request) {
        auto load = [keys, request = std::move(request)](unsigned /*lane*/) {
          message::KeyLoaded answer{request.circuit, std::nullopt};
          try {
            keys->load(request.circuit, request.key, request.use);
          } catch (...) {
            answer.failure = current_error();
          }
          return caf::make_message(std::move(answer));
        };
        self->send(lanes, CrewTask{std::move(load), node});
      },
      [=](message::Prove& request) {
        auto prove = [keys, request = std::move(request)](unsigned lane) {
          Outcome outcome =
              capture([&] { return keys->prover(request.circuit)->prove(request.witness, lane); });
          return caf::make_message(message::AttemptEnded{request.attempt, std::move(outcome)});
        };
        self->send(lanes, CrewTask{std::move(prove), node});
      },
  };
}

}  // namespace proofmill
