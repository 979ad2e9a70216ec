#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "base/time.hpp"

namespace proofmill::filecoin {

/// One run of a program, with no environment and in a process group of its own.
struct Child {
  struct Ending {
    int code = -1;        ///< Negative if it did not exit by itself.
    std::string manner;   ///< "was killed by SIGSEGV".
    std::string message;  ///< The first line of its standard error, made printable.
  };

  std::vector<std::string> arguments;  ///< The first is its path.
  std::span<const std::byte> input;
  std::function<void(std::span<const std::byte>)> take_output;  ///< It may throw.
  Seconds time_limit{};
  std::stop_token stop;
  int lent_file = -1;  ///< It becomes the program's descriptor 3.

  /// The process has ended by the time that this returns or throws.
  [[nodiscard]] Ending run() const;
};

/// A file in memory that has no name.
[[nodiscard]] Descriptor make_memory_file(std::size_t bytes);

}  // namespace proofmill::filecoin
