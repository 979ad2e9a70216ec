#pragma once

#include <mutex>
#include <vector>

#include "coordinator/ledger/database.hpp"

namespace proofmill {

/// Connections that only read the journal, on any thread. They see what is on disk, and never hold up the
/// ledger. There are as many as have been in use at once.
class Readers {
 public:
  /// One transaction, so all that it reads belongs to one moment. Keep it short.
  using Lease = std::shared_ptr<Database>;

  explicit Readers(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] Lease lease();

 private:
  std::string path_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Database>> idle_;
};

}  // namespace proofmill
