#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace proofmill {

/// What the caller should do about an error. The values are the program's exit codes.
enum class ErrorKind : std::uint8_t {
  rejected = 1,     ///< The answer is no: asking again gives the same answer.
  bad_input = 2,    ///< Mend the arguments or the files.
  environment = 3,  ///< Mend the machine, or try another.
};

/// The one exception that Proofmill throws. `what()` names the thing and the mismatch, `hint()` the way out.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::string hint = {})
      : std::runtime_error(message), kind_(kind), hint_(std::move(hint)) {}

  [[nodiscard]] ErrorKind kind() const { return kind_; }
  [[nodiscard]] const std::string& hint() const { return hint_; }

 private:
  ErrorKind kind_;
  std::string hint_;
};

/// A helper process died, and it is not known whether its input or its host is at fault.
class HelperCrash : public Error {
 public:
  explicit HelperCrash(const std::string& message) : Error(ErrorKind::environment, message) {}
};

[[nodiscard]] inline Error bad_input(const std::string& message, std::string hint = {}) {
  return {ErrorKind::bad_input, message, std::move(hint)};
}

[[nodiscard]] inline Error environment_error(const std::string& message, std::string hint = {}) {
  return {ErrorKind::environment, message, std::move(hint)};
}

/// Inside a `catch`: the exception in flight as an Error. Foreign exceptions count as the environment's.
[[nodiscard]] Error current_error();

}  // namespace proofmill
