#include "base/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace proofmill {

unsigned thread_count() {
  const auto allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return std::min(static_cast<unsigned>(tbb::this_task_arena::max_concurrency()),
                  static_cast<unsigned>(allowed));
}

void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  if (count == 0) return;
  if (count <= grain) {
    body(0, count);
    return;
  }
  tbb::parallel_for(
      std::size_t{0}, count, grain, [&](std::size_t begin) { body(begin, std::min(count, begin + grain)); },
      tbb::simple_partitioner());
}

void parallel_invoke(std::initializer_list<std::function<void()>> tasks) {
  parallel_for(tasks.size(), 1, [&](std::size_t i) { tasks.begin()[i](); });
}

}  // namespace proofmill
