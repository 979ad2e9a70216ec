#include "actors/engine_actor.hpp"

#include <caf/all.hpp>

#include "actors/crew.hpp"
#include "actors/messages.hpp"
#include "worker/key_cache.hpp"

namespace proofmill {

caf::behavior engine_actor(caf::event_based_actor* self, const caf::actor& node,
                           const std::shared_ptr<Engine>& engine) {
  const auto keys = std::make_shared<KeyCache>(engine);
  const caf::actor crew = spawn_crew(self, engine->concurrency());
  return {
      [=](message::LoadKey& request) {
        auto load = [keys, request = std::move(request)] {
          message::KeyLoaded answer{request.circuit, std::nullopt};
          try {
            keys->load(request.circuit, request.key, request.use);
          } catch (...) {
            answer.failure = current_error();
          }
          return caf::make_message(std::move(answer));
        };
        self->send(crew, CrewTask{std::move(load), node});
      },
      [=](message::Prove& request) {
        auto prove = [keys, request = std::move(request)] {
          Outcome outcome = capture([&] { return keys->prover(request.circuit)->prove(request.witness); });
          return caf::make_message(message::AttemptEnded{request.attempt, std::move(outcome)});
        };
        self->send(crew, CrewTask{std::move(prove), node});
      },
  };
}

}  // namespace proofmill
