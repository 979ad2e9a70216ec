#pragma once

// Standard error, for a process that must go on when nobody reads it.

#include <string_view>

namespace proofmill {

/// Writes whole lines, from any thread.
void write_standard_error(std::string_view lines);

/// From here on, unless standard error is a file, a thread of its own does the writing. While the reader is
/// 1 MiB behind, lines are dropped; a line in the log then says how many. Call it before other threads write.
void queue_standard_error();

/// Waits for the lines in the queue, unless the reader takes none for a second. `exit` calls it too.
void flush_standard_error();

}  // namespace proofmill
