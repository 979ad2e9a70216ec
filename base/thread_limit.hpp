#pragma once

#include <cstdint>

namespace proofmill {

/// Lowers `thread_count()`, and the threads that parallel loops use, to at most `cores` for the rest of the
/// process. All that is sized by the count of cores follows it, so call it before any of that is made.
void limit_threads(std::uint64_t cores);

}  // namespace proofmill
