#include "base/descriptor.hpp"

#include <fcntl.h>

#include <charconv>

namespace proofmill {

std::optional<Descriptor> duplicate_named(std::string_view path) {
  const auto duplicate = [](int number) { return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, 0)); };
  if (path == "/dev/stdin") return duplicate(STDIN_FILENO);
  if (path == "/dev/stdout") return duplicate(STDOUT_FILENO);
  if (path == "/dev/stderr") return duplicate(STDERR_FILENO);
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    int number = 0;
    if (path.starts_with(folder) && path != folder &&
        std::from_chars(path.begin() + folder.size(), path.end(), number).ptr == path.end()) {
      return duplicate(number);
    }
  }
  return std::nullopt;
}

}  // namespace proofmill
