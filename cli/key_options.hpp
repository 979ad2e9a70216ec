#pragma once

#include "cli/command.hpp"

namespace proofmill::cli {

inline constexpr const char* forgeable_flag = "--allow-forgeable-key";

inline void add_forgeable_flag(Command command, bool& allowed) {
  command.flag(forgeable_flag, allowed, "Take a key for which anyone can forge proofs, for tests only");
}

}  // namespace proofmill::cli
