#pragma once

#include "actors/coordinator_service.hpp"
#include "protocol/rpc/channel.hpp"

namespace proofmill::cli {

/// A coordinator answers, and can take no job: its disk is full, or its state is lost. A restart would not
/// help.
class TakesNoJobs : public Error {
 public:
  explicit TakesNoJobs(const std::string& cause)
      : Error(ErrorKind::environment, "the coordinator takes no jobs", cause) {}
};

/// Dials a coordinator as a client would, with a certificate made for the occasion, and asks what both its
/// dispatcher and its journal must answer. Throws as a Channel does, if the answer takes too long, or
/// TakesNoJobs.
void call_own_coordinator(const CoordinatorOptions& options);

}  // namespace proofmill::cli
