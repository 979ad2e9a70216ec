#pragma once

namespace proofmill::helper {

/// Makes this process a helper: it ends when the other end of `channel` closes, and only then or when killed.
/// Where the kernel has seccomp, it can no longer open a file, make a connection, or start or signal another
/// process.
void enter_sandbox(int channel);

}  // namespace proofmill::helper
