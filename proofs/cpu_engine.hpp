#pragma once

#include <memory>

#include "proofs/engine.hpp"

namespace proofmill {

/// The engine that every host has. One proof keeps all threads busy.
[[nodiscard]] std::unique_ptr<Engine> make_cpu_engine();

}  // namespace proofmill
