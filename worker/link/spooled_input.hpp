#pragma once

#include "worker/link/circuit_kit.hpp"

namespace proofmill {

/// An input's bytes on the worker, between its fetching and its synthesis. That wait is outside the memory
/// budget, so a large one waits in an unnamed file.
class SpooledInput {
 public:
  /// Fetches it.
  SpooledInput(Supply& supply, const rpc::Assign& assignment, const std::stop_token& stop);

  void read(std::uint64_t offset, std::span<std::byte> out) const;

 private:
  Bytes small_;
  std::optional<DiskFile> large_;
};

}  // namespace proofmill
