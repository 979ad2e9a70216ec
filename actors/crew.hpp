#pragma once

#include <caf/actor.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/fwd.hpp>
#include <caf/message.hpp>
#include <functional>

namespace proofmill {

/// Blocking work for a crew. What `run` returns is sent to `reply_to`.
struct CrewTask {
  std::function<caf::message()> run;
  caf::actor reply_to;
};

/// An actor that runs CrewTasks in order of arrival on up to `size` threads of its own, since a handler that
/// blocked would starve CAF's scheduler. A thread starts when it is first needed, calls `prepare_thread`, and
/// stays. The actor is linked to `owner`, so the end of either is the end of both.
[[nodiscard]] caf::actor spawn_crew(caf::event_based_actor* owner, unsigned size,
                                    std::function<void()> prepare_thread = {});

}  // namespace proofmill

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::CrewTask)
