#pragma once

#include <memory>

#include "protocol/credentials.hpp"

namespace proofmill {

/// The coordinator's own certificate, which renews itself. Copies share it, and are safe to use from any
/// thread.
class ServerCredentials {
 public:
  ServerCredentials() = default;

  /// Reads `coordinator.pem` and `coordinator.key` in the folder. Throws if they are damaged.
  ServerCredentials(const std::string& state_folder, Authority authority);

  /// Ask for them at each handshake. It is cheap, and the pointer is the same until they are renewed.
  [[nodiscard]] std::shared_ptr<const Credentials> current() const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace proofmill
