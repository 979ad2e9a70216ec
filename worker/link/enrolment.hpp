#pragma once

#include <mutex>

#include "worker/link/link_options.hpp"

namespace proofmill {

/// A worker's own certificate, kept in its data folder. Safe to use from any thread.
class Enrolment {
 public:
  /// Reads what an earlier run kept, if that was for this farm and this name.
  explicit Enrolment(const LinkOptions& options);

  [[nodiscard]] bool has_certificate() const;

  /// Trades the join token for a certificate. Throws as a Channel does.
  void enrol();

  /// Drops a certificate that the coordinator no longer knows.
  void discard();

  [[nodiscard]] rpc::Dialling dialling() const;

 private:
  const LinkOptions& options_;
  mutable std::mutex mutex_;
  Credentials own_;
};

/// Makes a worker's data folder, checks its format, and takes it for this process while the result lives.
[[nodiscard]] DiskFile claim_data_folder(const std::string& folder);

}  // namespace proofmill
