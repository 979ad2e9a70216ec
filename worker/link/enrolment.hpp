#pragma once

#include <mutex>

#include "worker/link/link_options.hpp"

namespace proofmill {

/// A worker's own certificate, kept in its data folder. Safe to use from any thread.
class Enrolment {
 public:
  /// Reads what an earlier run kept, if that was for this farm and this name.
  explicit Enrolment(const LinkOptions& options);

  /// One that has neither expired nor been discarded.
  [[nodiscard]] bool has_certificate() const;

  /// Trades the join token for a certificate. With the key of an earlier one, it is the same node again.
  /// Throws as a Channel does.
  void enrol();

  /// For how long the certificate needs no renewing.
  [[nodiscard]] Seconds until_renewal() const;

  /// A failure is logged, and puts the next try off.
  void renew(rpc::Channel& channel);

  /// Gives up a certificate that the coordinator no longer takes.
  void discard();

  [[nodiscard]] rpc::Dialling dialling() const;

 private:
  void take(const std::string& certificate);

  const LinkOptions& options_;
  mutable std::mutex mutex_;
  Credentials own_;
  bool discarded_ = false;
  std::optional<double> renewal_ms_;
};

/// Makes a worker's data folder, checks its format, and takes it for this process while the result lives.
[[nodiscard]] DiskFile claim_data_folder(const std::string& folder);

}  // namespace proofmill
