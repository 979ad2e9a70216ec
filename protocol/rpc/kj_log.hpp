#pragma once

// clang-format off
#include "protocol/rpc/capnp_base.hpp"
// clang-format on

#include <kj/exception.h>

#include "base/log.hpp"

namespace proofmill::rpc {

/// While this is on a thread's stack, what kj logs there goes to our log. kj itself would write to standard
/// error, and stop the thread's event loop for as long as nobody read that.
class KjLog final : public kj::ExceptionCallback {
 public:
  void logMessage(kj::LogSeverity /*severity*/, const char* file, int line, int /*depth*/,
                  kj::String&& text) override {
    log_at(LogLevel::warning, {}, "{}:{}: {}", file, line, text.cStr());
  }
};

}  // namespace proofmill::rpc
