#include "base/random.hpp"

#include <sys/random.h>

#include <cerrno>
#include <system_error>

#include "base/error.hpp"

namespace proofmill {

void secure_random(std::span<std::byte> out) {
  while (!out.empty()) {
    const ssize_t filled = getrandom(out.data(), out.size(), 0);
    if (filled >= 0) {
      out = out.subspan(static_cast<std::size_t>(filled));
    } else if (errno != EINTR) {
      throw environment_error("the system's random generator failed: " +
                              std::generic_category().message(errno));
    }
  }
}

}  // namespace proofmill
