#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace proofmill::filecoin {

/// One run of a program, in a process group of its own. Its environment only gives its count of threads.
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
  int input_file = -1;  ///< If there is one, it is the standard input in place of `input`.

  /// The process has ended by the time that this returns or throws.
  [[nodiscard]] Ending run() const;
};

}  // namespace proofmill::filecoin
