#pragma once

#include <functional>

namespace proofmill {

/// Runs `body`, and every parallel loop inside it, on the calling thread alone.
void on_calling_thread(const std::function<void()>& body);

}  // namespace proofmill
