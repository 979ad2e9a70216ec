#include "actors/worker_service.hpp"

#include <spdlog/spdlog.h>

#include <caf/all.hpp>

#include "actors/actor_system.hpp"
#include "actors/node_actor.hpp"
#include "actors/node_messages.hpp"
#include "base/text.hpp"

namespace proofmill {
namespace {

/// Owns the node, and stands between it and the link.
caf::behavior worker_actor(caf::event_based_actor* self, NodeSetup setup, Uplink* link) {
  const caf::actor node = spawn_node(self, std::move(setup));
  return {
      [=](message::StartAttempt& start) { self->send(node, std::move(start)); },
      [=](const message::Withdraw& withdraw) { self->send(node, withdraw); },
      [=](Pace& pace) { self->send(node, std::move(pace)); },
      [=](message::Preload& preload) { self->send(node, std::move(preload)); },
      [=](const message::Evict& evict) { self->send(node, evict); },
      [=](AttemptResult& result) { link->deliver(std::move(result)); },
      [=](NodeReport& report) { link->report(std::move(report)); },
      [=](const message::NodeBroken& broken) { link->give_up(broken.cause); },
      [](const message::KeyLoaded& loaded) {
        if (loaded.failure) spdlog::warn("cannot preload a key: {}", printable(loaded.failure->what()));
      },
  };
}

class Control final : public NodeControl {
 public:
  explicit Control(caf::actor worker) : worker_(std::move(worker)) {}
  Control(const Control&) = delete;
  Control& operator=(const Control&) = delete;
  ~Control() override { caf::anon_send_exit(worker_, caf::exit_reason::user_shutdown); }

  void start(Work work, std::shared_ptr<const CircuitSource> circuit,
             std::shared_ptr<const WitnessSource> input) override {
    caf::anon_send(worker_, message::StartAttempt{std::move(work), std::move(circuit), std::move(input)});
  }
  void withdraw(AttemptId attempt, bool only_waiting) override {
    caf::anon_send(worker_, message::Withdraw{attempt, only_waiting});
  }
  void set_pace(Pace pace) override { caf::anon_send(worker_, std::move(pace)); }
  void preload(CircuitId id, std::shared_ptr<const CircuitSource> circuit) override {
    caf::anon_send(worker_, message::Preload{id, std::move(circuit)});
  }
  void evict(CircuitId circuit) override { caf::anon_send(worker_, message::Evict{circuit}); }

 private:
  caf::actor worker_;
};

}  // namespace

std::optional<std::string> serve_farm(const LinkOptions& options, NodeSetup setup, Vitals& vitals,
                                      const std::stop_token& drain) {
  NodeFacts facts = describe_node(setup);
  facts.circuits = options.circuits;
  Uplink link(options, std::move(facts), vitals);
  ActorSystem actors;
  const caf::actor worker = actors.system.spawn(worker_actor, std::move(setup), &link);
  worker->attach_functor([&link](const caf::error& reason) {
    if (reason != caf::exit_reason::user_shutdown)
      link.give_up("the node's actors stopped: " + caf::to_string(reason));
  });
  Control control(worker);
  return link.run(control, drain);
}

}  // namespace proofmill
