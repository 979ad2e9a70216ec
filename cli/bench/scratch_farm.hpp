#pragma once

#include <sys/types.h>

#include <string>

#include "protocol/endpoint.hpp"

namespace proofmill::cli {

/// A farm in a new folder, with a coordinator process on loopback. Both go with this object.
class ScratchFarm {
 public:
  ScratchFarm(const std::string& parent_folder, unsigned port);
  ScratchFarm(const ScratchFarm&) = delete;
  ScratchFarm& operator=(const ScratchFarm&) = delete;
  ~ScratchFarm();

  [[nodiscard]] std::string path(const char* name) const { return folder_ + "/" + name; }

  // Of the coordinator's process.
  [[nodiscard]] double cpu_seconds() const;
  [[nodiscard]] double peak_memory_gib() const;

 private:
  std::string folder_;
  pid_t coordinator_ = 0;
};

}  // namespace proofmill::cli
