#include "actors/crew.hpp"

#include <caf/all.hpp>
#include <deque>
#include <vector>

namespace proofmill {
namespace {

using IdleAtom = caf::atom_constant<caf::atom("idle")>;

caf::behavior member_actor(caf::event_based_actor* self, const caf::actor& crew, unsigned index,
                           const std::function<void()>& prepare_thread) {
  if (prepare_thread) prepare_thread();
  return {[=](CrewTask& task) {
    // The task goes before its answer does, so whoever is answered knows that what it held is released.
    caf::message answer = std::exchange(task.run, nullptr)();
    self->send(crew, IdleAtom::value, index);
    self->send(task.reply_to, std::move(answer));
  }};
}

struct CrewState {
  std::vector<caf::actor> members;
  std::vector<unsigned> idle;
  std::deque<CrewTask> waiting;
};

caf::behavior crew_actor(caf::stateful_actor<CrewState>* self, unsigned size,
                         const std::function<void()>& prepare_thread) {
  CrewState& state = self->state;
  const auto hand_out = [self, &state, size, prepare_thread] {
    if (state.idle.empty() && !state.waiting.empty() && state.members.size() < size) {
      const auto index = static_cast<unsigned>(state.members.size());
      state.members.push_back(
          self->spawn<caf::detached + caf::linked>(member_actor, caf::actor(self), index, prepare_thread));
      state.idle.push_back(index);
    }
    for (; !state.idle.empty() && !state.waiting.empty(); state.idle.pop_back(), state.waiting.pop_front()) {
      self->send(state.members[state.idle.back()], std::move(state.waiting.front()));
    }
  };
  return {
      [&state, hand_out](CrewTask& task) {
        state.waiting.push_back(std::move(task));
        hand_out();
      },
      [&state, hand_out](IdleAtom, unsigned index) {
        state.idle.push_back(index);
        hand_out();
      },
  };
}

}  // namespace

caf::actor spawn_crew(caf::event_based_actor* owner, unsigned size, std::function<void()> prepare_thread) {
  return owner->spawn<caf::linked>(crew_actor, size, std::move(prepare_thread));
}

}  // namespace proofmill
