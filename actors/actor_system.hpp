#pragma once

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>

namespace proofmill {

/// Its end waits for every actor's.
struct ActorSystem {
  struct Config : caf::actor_system_config {
    explicit Config(unsigned threads) {
      // Handlers only decide and pass messages on, and this policy sleeps when there are none, where the
      // default polls.
      set("scheduler.policy", caf::atom("sharing"));
      set("scheduler.max-threads", threads);
    }
  };

  explicit ActorSystem(unsigned threads = 1) : config(threads) {}

  Config config;
  caf::actor_system system{config};
};

}  // namespace proofmill
