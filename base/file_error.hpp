#pragma once

#include <cerrno>
#include <string>
#include <system_error>

#include "base/error.hpp"

namespace proofmill {

/// A failed system call on a file. A wrong path is the user's to mend; anything else is the machine's.
[[nodiscard]] inline Error file_error(const char* action, const std::string& path, int code = errno) {
  const bool wrong_path =
      code == ENOENT || code == ENOTDIR || code == EISDIR || code == ENAMETOOLONG || code == ELOOP;
  return {wrong_path ? ErrorKind::bad_input : ErrorKind::environment,
          std::string("cannot ") + action + " " + path + ": " + std::generic_category().message(code)};
}

}  // namespace proofmill
