#pragma once

#include "cli/farm/client.hpp"
#include "cli/progress.hpp"

namespace proofmill::cli {

/// Passes each of a job's results to `take` once, in pages, until the job ends. It outlasts the coordinator's
/// restart. An input comes again only if a restored coordinator has ended it anew. Throws if the job is not,
/// or ceases to be, the one with `request_hash`; if that is empty, the first that it finds. Returns the last
/// news, without results.
JobNews follow_job(Client& client, const std::string& job, Progress& progress,
                   const std::function<void(const JobNews&)>& take, std::string request_hash = {});

/// What `submit` and `retry` do with the job that they make.
struct Delivery {
  std::optional<std::string> folder, id;
  bool detach = false;

  /// Checks these, makes the folder, and returns the job's id. Call it before the job is made.
  [[nodiscard]] std::string prepare() const;
};

void add_delivery_options(Command command, Delivery& delivery);

/// Prints the id of a job that was just accepted as `accepted`, or else waits for it. To wait for an
/// earlier job, leave `accepted` empty.
void deliver(Client& client, const std::string& job, const std::string& accepted, const Delivery& delivery,
             bool json);

}  // namespace proofmill::cli
