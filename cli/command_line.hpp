#pragma once

namespace proofmill::cli {

/// Parses the arguments and runs the command that they name. Bad usage throws, as a failed command does.
void run_command_line(int count, const char* const* arguments);

}  // namespace proofmill::cli
