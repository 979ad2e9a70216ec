#include "base/calling_thread.hpp"

#include <oneapi/tbb/task_arena.h>

namespace proofmill {

void on_calling_thread(const std::function<void()>& body) {
  // The arena's one slot is reserved for the caller, so no worker can join.
  tbb::task_arena(1, 1).execute(body);
}

}  // namespace proofmill
