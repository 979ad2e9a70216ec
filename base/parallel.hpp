#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>

// Fork and join over oneTBB, whose headers stay out of every other file. Calls may nest, and an exception
// from a body reaches the caller.

namespace proofmill {

[[nodiscard]] unsigned thread_count();

/// Calls `body(begin, end)` on ranges of at most `grain` indices that together cover [0, count). Every range
/// begins at a multiple of `grain`.
void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body);

void parallel_invoke(std::initializer_list<std::function<void()>> tasks);

/// Calls `body(i)` for every i in [0, count), `grain` of them to a task.
template <class Body>
void parallel_for(std::size_t count, std::size_t grain, const Body& body) {
  parallel_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) body(i);
  });
}

}  // namespace proofmill
